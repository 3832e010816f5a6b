"""Calls the API, and holds every answer to the service's own OpenAPI description."""

import json
import re

TYPES = {
    "array": [list],
    "boolean": [bool],
    "integer": [int],
    "null": [type(None)],
    "number": [int, float],
    "object": [dict],
    "string": [str],
}


class DescribedApi:
    def __init__(self, service):
        self.service = service
        self._description = service.json("/openapi.json")

    def get(self, path, status=200):
        return self.call(f"/v1/pools/matches/{path}", status=status)

    def post(self, path, body, status=200):
        return self.call(f"/v1/pools/matches/{path}", body, status)

    def send(self, events):
        return self._checked("/v1/pools/matches/matches", self.service.post_matches(events), 200)

    def call(self, target, body=None, status=200):
        return self._checked(target, self.service.request(target, body), status)

    def _checked(self, target, reply, status):
        assert reply[0] == status, f"{target} answered {reply[0]}: {reply[1]}"
        answer = json.loads(reply[1])
        (operation,) = (
            operation
            for path, methods in self._description["paths"].items()
            if re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), target.split("?")[0])
            for operation in methods.values()
        )
        responses = operation["responses"]
        response = self._resolve(responses.get(str(status), responses["default"]))
        faults = list(self._faults(answer, response["content"]["application/json"]["schema"], ""))
        assert not faults, f"{target}: {faults[:5]}"
        return answer

    def _resolve(self, node):
        """Follows a reference, and merges the parts of an allOf."""
        if "$ref" in node:
            kind, name = node["$ref"].split("/")[-2:]
            return self._resolve(self._description["components"][kind][name])
        if "allOf" not in node:
            return node
        base, more = map(self._resolve, node["allOf"])
        return {
            "type": "object",
            "required": base["required"] + more["required"],
            "properties": base["properties"] | more["properties"],
        }

    def _faults(self, value, schema, place):
        """Stricter than JSON Schema: a field that is not described is a fault."""
        schema = self._resolve(schema)
        if choices := schema.get("anyOf", schema.get("oneOf")):
            if all(list(self._faults(value, choice, place)) for choice in choices):
                yield f"{place} fits no alternative"
            return
        names = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        if not any(type(value) in TYPES[name] for name in names):
            yield f"{place} is not {names}"
        elif value not in schema.get("enum", [value]):
            yield f"{place} is not one of {schema['enum']}"
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from self._faults(item, schema["items"], f"{place}/{index}")
        elif isinstance(value, dict) and len(schema) > 1:
            yield from (f"{place} lacks {k}" for k in schema.get("required", []) if k not in value)
            for key, item in value.items():
                field = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
                where = f"{place}/{key}"
                yield from (
                    self._faults(item, field, where) if field else [f"{where} is undescribed"]
                )
