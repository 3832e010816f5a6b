"""Kafka to Kafka, exactly once, against Kafka Streams."""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.compare import peers, services
from bench.compare.processes import (
    PROGRAM,
    Command,
    Process,
    Word,
    alternate,
    cpu_seconds,
    medians,
    output_of,
    wait_for,
    words,
)
from bench.compare.report import Row, speed_row
from bench.compare.services import TOPIC, fresh_broker
from bench.compare.workloads import Plan

type Contender = Callable[[Plan, str], AbstractContextManager[Process]]

WARM_UP_SHARE = 0.2
LATENCY_RATE = 10_000
COMMIT_INTERVALS_MS = (10, 30, 100)


def send(history: Path, broker: str, *options: Word) -> str:
    return output_of(PROGRAM, "replay", history, "-b", broker, "-t", TOPIC, *options)


def reader(broker: str, output: str) -> Command:
    committed = "isolation.level=read_committed"
    return ["kcat", "-C", "-q", "-e", "-b", broker, "-t", f"{TOPIC}.{output}", "-X", committed]


def committed_seq(broker: str) -> int:
    """The last record comes just before the last commit marker. There may be no topic yet."""
    command = words([*reader(broker, "rated"), "-o", -2, "-c", 1, "-X", "fetch.wait.max.ms=10"])
    record = subprocess.run(command, capture_output=True).stdout
    return int(json.loads(record)["seq"]) if record else 0


def check_peer(plan: Plan) -> None:
    matches, published = 2000, []
    for contender in services.teamskill, services.kafka_streams:
        with fresh_broker() as broker:
            send(plan.history(matches, 200), broker, "--no-wait")
            with contender(plan, broker) as process:
                wait_for(lambda: committed_seq(broker) == matches, process)
            rated, skills = (output_of(*reader(broker, name)) for name in ("rated", "skills"))
        latest = {record["player"]: record for record in map(json.loads, skills.splitlines())}
        published.append({"rated": list(map(json.loads, rated.splitlines())), "skills": latest})
    peers.require_agreement("Kafka Streams", *published)


@dataclass(frozen=True)
class Throughput:
    per_cpu_second: float
    per_second: float


def drain_backlog(plan: Plan, contender: Contender) -> Throughput:
    with fresh_broker() as broker:
        send(plan.history(plan.matches, plan.players), broker, "--no-wait")
        with contender(plan, broker) as process:
            wait_for(lambda: committed_seq(broker) >= WARM_UP_SHARE * plan.matches, process, 0.25)
            timed = plan.matches - committed_seq(broker)
            if timed < plan.matches / 2:
                sys.exit("bench: the backlog was gone too soon to time: raise --scale")
            start, start_cpu = time.monotonic(), cpu_seconds(process)
            wait_for(lambda: committed_seq(broker) == plan.matches, process, 0.25)
            wall, cpu = time.monotonic() - start, cpu_seconds(process) - start_cpu
    return Throughput(timed / cpu, timed / wall)


def throughput_rows(plan: Plan) -> Iterator[Row]:
    check_peer(plan)
    contenders: list[Contender] = [services.teamskill, services.kafka_streams]
    results = alternate(plan.runs, *(partial(drain_backlog, plan, each) for each in contenders))
    ours, peer = (statistics.median(run.per_cpu_second for run in runs) for runs in results)
    yield speed_row("trueskill, per CPU second, against Kafka Streams", ours, peer, 5)
    ours, peer = (statistics.median(run.per_second for run in runs) for runs in results)
    yield speed_row("trueskill, per second of wall time, against Kafka Streams", ours, peer, 2)


def p99_ms(plan: Plan, contender: Contender) -> float:
    """A backlog warms the contender up, and then a paced run the broker's many small requests."""
    counts = [plan.scaled(count) for count in (200_000, 150_000, 200_000)]
    parts = [plan.folder / f"{name}.jsonl" for name in ("backlog", "paced", "timed")]
    with plan.history(sum(counts), plan.players).open() as events:
        for part, count in zip(parts, counts, strict=True):
            part.write_text("".join(itertools.islice(events, count)))
    # When a machine flushes its disk the broker stalls for long enough to decide anyone's p99.
    with (
        tempfile.TemporaryDirectory(dir="/dev/shm") as memory,
        fresh_broker("--set", f"log.dirs={memory}") as broker,
    ):
        send(parts[0], broker, "--no-wait")
        with contender(plan, broker) as process:
            wait_for(lambda: committed_seq(broker) == counts[0], process, 0.5)
            send(parts[1], broker, "--rate", LATENCY_RATE)
            report = send(parts[2], broker, "--rate", LATENCY_RATE, "--format", "json")
    return float(json.loads(report)["latency_ms"]["p99"])


def latency_rows(plan: Plan) -> Iterator[Row]:
    contenders: list[Contender] = [services.teamskill]
    contenders += [partial(services.kafka_streams, commit_ms=ms) for ms in COMMIT_INTERVALS_MS]
    ours, *others = medians(plan.runs, *(partial(p99_ms, plan, each) for each in contenders))
    best, interval = min(zip(others, COMMIT_INTERVALS_MS, strict=True))
    work = f"p99 at {LATENCY_RATE:,} a second, against Streams' best ({interval} ms)"
    ratio = ours / best
    yield Row(work, f"{ours:.1f} ms", f"{best:.1f} ms", f"{ratio:.2f}x", "<= 0.5x", ratio <= 0.5)
