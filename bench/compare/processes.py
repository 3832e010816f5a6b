"""Runs and measures other programs."""

import contextlib
import os
import random
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

type Word = str | int | float | Path
type Command = Sequence[Word]
type Process = subprocess.Popen[bytes]

PROGRAM = Path("build/teamskill")


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def output_of(*command: Word) -> str:
    done = subprocess.run(words(command), capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"bench: {' '.join(words(command))} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def wall_seconds(*command: Word) -> float:
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


def alternate[T](runs: int, *contenders: Callable[[], T]) -> list[list[T]]:
    """Each contender's results. They take turns, so that a slow spell falls on all of them."""
    rounds = [[contender() for contender in contenders] for _ in range(runs)]
    return [list(results) for results in zip(*rounds, strict=True)]


def medians(runs: int, *contenders: Callable[[], float]) -> list[float]:
    return [statistics.median(results) for results in alternate(runs, *contenders)]


@contextlib.contextmanager
def running(command: Command, log: Path) -> Iterator[Process]:
    with log.open("wb") as output:
        process = subprocess.Popen(words(command), stdout=output, stderr=output)
    try:
        yield process
    finally:
        if process.poll():
            print(f"bench: {command[0]} ended early:\n{log.read_text()[-2000:]}", file=sys.stderr)
        process.kill()
        process.wait()


def wait_for(condition: Callable[[], bool], process: Process, pause_seconds: float = 0.1) -> None:
    deadline = time.monotonic() + 1800
    while not condition():
        if process.poll() is not None or time.monotonic() > deadline:
            sys.exit("bench: the process under test stopped making progress")
        time.sleep(pause_seconds)


def cpu_seconds(process: Process) -> float:
    """User and system time of all its threads so far."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def free_port() -> int:
    """The first of two unused ports in a row, as a broker needs."""
    while True:
        port = random.randrange(12_000, 32_000)
        with socket.socket() as first, socket.socket() as second, contextlib.suppress(OSError):
            first.bind(("127.0.0.1", port))
            second.bind(("127.0.0.1", port + 1))
            return port
