"""docker-compose.yml and deploy/, with real parts where they run without Docker."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
from urllib.parse import urlencode

import pytest
from harness import PROGRAM, ROOT, fetch, free_port, require_tool, run, teamskill, wait_until

DEPLOY = ROOT / "deploy"


@pytest.fixture(scope="module")
def stack():
    """The services, as Compose itself reads them."""
    compose = require_tool("docker-compose")
    environment = os.environ | {"TEAMSKILL_TOKEN": "sesame"}
    config = run(compose, "config", "--format", "json", cwd=ROOT, env=environment).stdout
    return json.loads(config)["services"]


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_the_stack_is_pinned_private_and_watched(stack):
    assert set(stack) == {"kafka", "teamskill", "replayer", "prometheus", "grafana"}
    dockerfile = (DEPLOY / "Dockerfile").read_text().splitlines()
    images = [line.split()[1] for line in dockerfile if line.startswith("FROM ")]
    images += [service["image"] for service in stack.values() if "build" not in service]
    assert all(image.split(":")[1].lstrip("v")[0].isdigit() for image in images)
    assert [line for line in dockerfile if line.startswith("USER ")][-1] == "USER 10001:10001"
    for service in (stack[name] for name in stack.keys() - {"replayer"}):
        assert [port["host_ip"] for port in service["ports"]] == ["127.0.0.1"]
        assert service["healthcheck"]["test"]
        assert any(mount["type"] == "volume" for mount in service["volumes"])
        binds = [mount for mount in service["volumes"] if mount["type"] == "bind"]
        assert all(mount["read_only"] and os.path.isdir(mount["source"]) for mount in binds)


def test_the_stacks_own_commands_rate_a_stream(stack, broker, topic, serve):
    """Only addresses, the topic and the state folder differ from what the containers get."""

    def local(word):
        word = word.replace("kafka:19092", broker.address)
        return word.replace("--topic=matches", f"--topic={topic}")

    settings, replayer = stack["teamskill"], stack["replayer"]
    command, *options = map(local, settings["command"])
    assert command == "serve"
    assert f"--state={settings['volumes'][0]['target']}" in options
    assert f"--listen=0.0.0.0:{settings['ports'][0]['target']}" in options
    options = [word for word in options if not word.startswith(("--state=", "--listen="))]
    service = serve(*options, env=settings["environment"], ready=False)
    _, check, port = settings["healthcheck"]["test"]
    assert int(port) == settings["ports"][0]["target"]

    path = {"PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"}
    events = 0
    for _ in ("started", "restarted"):
        command = [*replayer["entrypoint"], *map(local, replayer["command"])]
        with running(*command, env=os.environ | path):
            events = service.wait_for_events(events + 100, topic)["rated"]
    status = service.json(f"/v1/pools/{topic}/status", headers={"Host": "teamskill:8080"})
    assert (status["duplicates"], status["rejected"]) == (0, 0)
    assert len(service.json(f"/v1/pools/{topic}/metrics")["models"]) == 3
    assert service.request(f"/v1/pools/{topic}/admin/export", {})[0] == 401

    run(DEPLOY / check, service.port)
    assert service.stop() == 0
    assert run(DEPLOY / check, service.port, check=False).returncode != 0


def test_promtool_passes_the_configuration_and_the_rules_unit_tests():
    promtool = require_tool("promtool")
    run(promtool, "check", "config", DEPLOY / "prometheus/prometheus.yml")
    run(promtool, "test", "rules", DEPLOY / "prometheus/alerts_test.yml")


def panel_queries():
    for path in (DEPLOY / "grafana/dashboards").glob("*.json"):
        for panel in json.loads(path.read_text())["panels"]:
            assert panel["datasource"]["uid"] == "prometheus"
            for target in panel["targets"]:
                yield target["expr"].replace("$pool", "matches").replace("$__rate_interval", "1m")


def test_prometheus_scrapes_the_service_and_every_panel_has_data(serve, tmp_path):
    service = serve("--compare", "elo")
    run(require_tool("promtool"), "check", "metrics", input=service.request("/metrics")[1])
    folder = shutil.copytree(DEPLOY / "prometheus", tmp_path / "prometheus")
    config = (folder / "prometheus.yml").read_text()
    config = config.replace("teamskill:8080", f"127.0.0.1:{service.port}")
    (folder / "prometheus.yml").write_text(config.replace(": 15s", ": 1s").replace(": 5s", ": 1s"))
    address = f"127.0.0.1:{free_port()}"

    def ask(path, **query):
        with contextlib.suppress(OSError):
            status, text, _ = fetch(f"http://{address}/api/v1/{path}?{urlencode(query)}")
            assert status in (200, 503), text
            return json.loads(text)["data"] if status == 200 else None

    def values(query):
        samples = (ask("query", query=query) or {"result": []})["result"]
        return [sample["value"][1] for sample in samples if sample["value"][1] != "NaN"]

    with running(
        require_tool("prometheus"),
        f"--config.file={folder}/prometheus.yml",
        f"--storage.tsdb.path={folder}/data",
        f"--web.listen-address={address}",
    ):
        wait_until(lambda: values('up{job="teamskill"}') == ["1"], "the first scrape")
        service.post_matches(teamskill("generate", "--matches", 2000).stdout.splitlines())
        wait_until(lambda: values('teamskill_matches_total{result="rated"}') == ["2000"], "2000")
        queries = list(panel_queries())
        assert len(queries) > 20
        assert [query for query in queries if not values(query)] == []

        # A rule over a misspelt name would pass its unit test, and never fire.
        rules = ask("rules")["groups"][0]["rules"]
        used = {
            name for rule in rules for name in re.findall(r"(?<!:)teamskill_\w+", rule["query"])
        }
        assert used and used <= set(ask("label/__name__/values"))
        assert [rule["name"] for rule in rules if rule["health"] == "err"] == []
        assert ask("alerts")["alerts"] == []
    run("promtool", "check", "metrics", input=service.request("/metrics")[1])
