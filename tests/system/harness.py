"""Runs the real program, a real broker and kcat, all on loopback."""

import contextlib
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TEAMSKILL_PROGRAM", ROOT / "build" / "teamskill")).resolve()
TIMEOUT_SECONDS = 120

_http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# Below the ports that Linux gives to outgoing connections, so none is taken while a test restarts
# a server. The random start keeps two runs on one machine apart.
_port_blocks = iter(range(random.randrange(12_000, 28_000, 4), 32_000, 4))


def unavailable(reason):
    """Skips the test, except in CI, where everything must be there."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def require_tool(name):
    return shutil.which(name) or unavailable(f"{name} is not installed")


def shared_file(name):
    """A file of the data sets kept beside the checkout, such as "data/cwl.jsonl"."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path


def free_port():
    """An unused port, with the next two unused as well, as a broker needs."""
    for first in _port_blocks:
        with contextlib.suppress(OSError):
            for port in range(first, first + 3):
                with socket.socket() as probe:
                    probe.bind(("127.0.0.1", port))
            return first
    raise RuntimeError("no free port is left")


def wait_until(condition, what="the condition", timeout=TIMEOUT_SECONDS):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what} after {timeout} s"
        time.sleep(0.1)
    return value


def run(*command, check=True, timeout=TIMEOUT_SECONDS, text=True, **options):
    """Runs a command to its end. A failure shows what it wrote to stderr."""
    command = [str(word) for word in command]
    done = subprocess.run(command, capture_output=True, text=text, timeout=timeout, **options)
    assert not check or done.returncode == 0, f"{command} exited {done.returncode}:\n{done.stderr}"
    return done


def fetch(url, body=None, headers=None, method=None):
    """Returns (status, text, headers). A body makes it a POST, as JSON unless text or bytes."""
    if body is not None and not isinstance(body, str | bytes):
        body = json.dumps(body)
    data = body.encode() if isinstance(body, str) else body
    headers = {"Content-Type": "application/json"} | (headers or {})
    request = urllib.request.Request(url, data, headers, method=method)
    try:
        response = _http.open(request, timeout=TIMEOUT_SECONDS)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.read().decode(), response.headers


def teamskill(*arguments, **options):
    return run(PROGRAM, *arguments, **options)


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def as_lines(events):
    return "".join((e if isinstance(e, str) else json.dumps(e)) + "\n" for e in events)


class Broker:
    """A broker from `./dev kafka`, whose options it takes."""

    def __init__(self, *options):
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.scram_address = f"127.0.0.1:{self.port + 2}"
        self._options = options

    def _dev(self, action, **options):
        command = [ROOT / "dev", "kafka", action, "--port", self.port, *self._options]
        return run(*command, timeout=900, **options)

    def start(self):
        require_tool("kcat")
        started = self._dev("start", check=False)
        if started.returncode != 0:
            unavailable(f"no Kafka broker: {started.stderr}")

    def kill(self):
        """SIGKILL. The next start() finds the data."""
        self._dev("kill")

    def stop(self):
        self._dev("stop")

    def kcat(self, *arguments, **options):
        return run("kcat", "-q", "-b", self.address, *arguments, **options).stdout

    def produce(self, topic, events, *kcat_options):
        """Sends a file's lines, or a list of strings or dicts. A new topic gets one partition."""
        if isinstance(events, Path):
            self.kcat("-P", "-t", topic, *kcat_options, "-l", events)
        else:
            self.kcat("-P", "-t", topic, *kcat_options, input=as_lines(events))

    def consume(self, topic):
        """Every committed record, as kcat's dict of key, payload, partition, offset and ts."""
        committed = "isolation.level=read_committed"
        return json_lines(self.kcat("-C", "-t", topic, "-e", "-J", "-X", committed))

    def values(self, topic):
        """Every committed JSON value, without tombstones."""
        return [json.loads(r["payload"]) for r in self.consume(topic) if r["payload"]]

    def latest(self, topic):
        """The last JSON value of each key: what compaction would leave."""
        last = {record["key"]: record["payload"] for record in self.consume(topic)}
        return {key: json.loads(payload) for key, payload in last.items() if payload}


class Service:
    """One `teamskill serve`, which can be stopped and started again on the same state."""

    def __init__(self, folder, arguments, env=None, program=PROGRAM):
        folder.mkdir()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.arguments = [str(word) for word in arguments]
        if "--state" not in self.arguments:
            self.arguments += ["--state", str(folder / "state")]
        self.state = Path(self.arguments[self.arguments.index("--state") + 1])
        self.process = None
        self._program = program
        self._env = os.environ | (env or {})
        self._log = folder / "serve.log"

    def start(self, ready=True):
        command = [self._program, "serve", "--listen", f"127.0.0.1:{self.port}", *self.arguments]
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=self._env)
        if ready:
            wait_until(self.is_ready, "serve to be ready")

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        return self.process.wait(TIMEOUT_SECONDS)

    def kill(self):
        self.stop(signal.SIGKILL)

    def log(self):
        return self._log.read_text(errors="replace")

    def is_ready(self):
        assert self.process.poll() is None, f"serve exited {self.process.returncode}"
        try:
            return self.request("/readyz")[0] == 200
        except OSError:
            return False

    def request(self, path, body=None, headers=None, method=None):
        return fetch(self.url + path, body, headers, method)

    def json(self, path, body=None, **options):
        """The decoded answer to a request that must succeed."""
        status, text, _ = self.request(path, body, **options)
        assert status == 200, f"{path} answered {status}: {text}"
        return json.loads(text)

    def post_matches(self, events, pool="matches"):
        headers = {"Content-Type": "application/x-ndjson"}
        return self.request(f"/v1/pools/{pool}/matches", as_lines(events), headers)

    def wait_for_events(self, count, pool="matches"):
        """Returns the pool's status once it has rated, rejected or dropped `count` events."""

        def status_once_reached():
            if not self.is_ready():
                return None
            code, text, _ = self.request(f"/v1/pools/{pool}/status")
            if code != 200:
                return None
            status = json.loads(text)
            return status["rated"] + status["duplicates"] + status["rejected"] >= count and status

        return wait_until(status_once_reached, f"{count} events in {pool}")
