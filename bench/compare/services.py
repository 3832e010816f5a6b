"""Starts the long-running contenders, and the broker between them."""

import contextlib
import http.client
import tempfile
from collections.abc import Iterator

from bench.compare import peers
from bench.compare.processes import (
    PROGRAM,
    Command,
    Process,
    Word,
    free_port,
    output_of,
    running,
    wait_for,
)
from bench.compare.workloads import Plan

TOPIC = "matches"


@contextlib.contextmanager
def fresh_broker(*settings: Word) -> Iterator[str]:
    """Yields its address. No run inherits another's data, or the work of cleaning it."""
    port = free_port()
    options = "KAFKA_JVM_OPTIONS=-Xms1G -Xmx1G -XX:+UseParallelGC"
    # The tests' broker cleans its logs eagerly. These are Kafka's own defaults.
    cleaning = ["--set", "log.cleaner.backoff.ms=15000"]
    cleaning += ["--set", "log.retention.check.interval.ms=300000"]
    try:
        output_of("env", options, "./dev", "kafka", "start", "--port", port, *cleaning, *settings)
        yield f"127.0.0.1:{port}"
    finally:
        output_of("./dev", "kafka", "stop", "--port", port)


def is_ready(address: str) -> bool:
    with contextlib.closing(http.client.HTTPConnection(address, timeout=10)) as connection:
        try:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200
        except OSError:
            return False


@contextlib.contextmanager
def serve(plan: Plan, address: str, *options: Word) -> Iterator[Process]:
    with tempfile.TemporaryDirectory(dir=plan.folder) as state:
        command: Command = [PROGRAM, "serve", "--listen", address, "--state", state, *options]
        with running(command, plan.folder / "serve.log") as process:
            wait_for(lambda: is_ready(address), process)
            yield process


def teamskill(plan: Plan, broker: str) -> contextlib.AbstractContextManager[Process]:
    return serve(plan, f"127.0.0.1:{free_port()}", "-b", broker, "-t", TOPIC, "-m", "trueskill")


@contextlib.contextmanager
def kafka_streams(plan: Plan, broker: str, commit_ms: int = 100) -> Iterator[Process]:
    """The broker creates its output topics on first use, with one partition each."""
    with tempfile.TemporaryDirectory(dir=plan.folder) as state:
        java = ["java", "-Xms4G", "-Xmx4G", "-XX:+UseParallelGC", "-XX:+UseTransparentHugePages"]
        command: Command = [*java, *peers.kafka_streams(), broker, TOPIC, state, commit_ms]
        command = [*command, plan.players]
        with running(command, plan.folder / "kafka_streams.log") as process:
            yield process
