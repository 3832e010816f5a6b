"""How long an embedded pool takes to come back, and to void a match."""

import contextlib
import json
import os
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.compare.processes import (
    PROGRAM,
    Process,
    Word,
    free_port,
    medians,
    output_of,
    running,
    wait_for,
    wall_seconds,
    words,
)
from bench.compare.report import Row, speed_row
from bench.compare.services import is_ready
from bench.compare.workloads import Plan, generate

# So that only draining writes a checkpoint.
NO_CHECKPOINTS = ("--checkpoint-interval", 10**12)


class Pool:
    """One state folder, served any number of times."""

    def __init__(self, plan: Plan, state: str) -> None:
        self.plan = plan
        self.state = state
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        self.ready_seconds = 0.0

    @contextlib.contextmanager
    def serve(self, *options: Word) -> Iterator[Process]:
        """It ends with a kill."""
        command = [PROGRAM, "serve", "--listen", self.address, "--state", self.state, *options]
        start = time.perf_counter()
        with running(words(command), self.plan.folder / "serve.log") as process:
            wait_for(lambda: is_ready(self.address), process, 0.01)
            self.ready_seconds = time.perf_counter() - start
            yield process

    def longest_wait_for_a_match(self, finished: threading.Event) -> float:
        event = {"teams": [{"players": ["a"], "rank": 1}, {"players": ["b"], "rank": 2}]}
        headers = {"Content-Type": "application/json"}
        target = f"{self.url}/v1/pools/matches/matches"
        request = urllib.request.Request(target, json.dumps(event).encode(), headers)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        longest = 0.0
        while not finished.wait(0.01):
            start = time.perf_counter()
            opener.open(request).close()
            longest = max(longest, time.perf_counter() - start)
        return longest


def seconds_row(work: str, seconds: float, target: float) -> Row:
    return Row(work, f"{seconds:.2f} s", target=f"< {target:g} s", met=seconds < target)


def journal_rows(plan: Plan, pool: Pool) -> Iterator[Row]:
    matches = 2 * plan.matches
    history = plan.history(matches, plan.players)
    with pool.serve(*NO_CHECKPOINTS):
        output_of(PROGRAM, "replay", history, "--url", pool.url, "--order", "given")

    def start_seconds() -> float:
        with pool.serve(*NO_CHECKPOINTS):
            return pool.ready_seconds

    rate_seconds = partial(wall_seconds, PROGRAM, "rate", history, "--order", "given")
    start, rate = medians(plan.runs, start_seconds, rate_seconds)
    work = f"Start from a journal of {matches:,}, against rate"
    yield speed_row(work, matches / start, matches / rate, 1)

    with pool.serve(*NO_CHECKPOINTS), history.open() as events:
        first = json.loads(events.readline())["id"]
        finished = threading.Event()
        seconds: list[float] = []

        def void() -> None:
            try:
                seconds.append(wall_seconds(PROGRAM, "admin", "void", first, "--url", pool.url))
            finally:
                finished.set()

        threading.Thread(target=void).start()
        pause = pool.longest_wait_for_a_match(finished)
        yield seconds_row(f"Void the first of {matches:,} matches", seconds[0], 30)
        yield seconds_row("The longest that a match waited meanwhile", pause, 1)


def checkpoint_rows(plan: Plan, pool: Pool) -> Iterator[Row]:
    players = plan.scaled(10_000_000)
    interval = ("--checkpoint-interval", plan.scaled(1_000_000))
    source = words(generate(players // 2, players))
    with pool.serve(*interval), subprocess.Popen(source, stdout=subprocess.PIPE) as events:
        replay = words([PROGRAM, "replay", "-", "--url", pool.url])
        subprocess.run(replay, stdin=events.stdout, capture_output=True, check=True)
    with pool.serve(*interval) as process:
        yield seconds_row(f"Ready after a kill under load, {players:,} ids", pool.ready_seconds, 10)
        process.terminate()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    with pool.serve(*interval):
        size = max(f.stat().st_size for f in Path(pool.state).glob("*/checkpoint-*"))
        yield seconds_row(
            f"Ready from their checkpoint of {size / 1e9:.2f} GB", pool.ready_seconds, 10
        )


def rows(plan: Plan) -> Iterator[Row]:
    for section in (journal_rows, checkpoint_rows):
        with tempfile.TemporaryDirectory(dir=plan.folder) as state:
            yield from section(plan, Pool(plan, state))
