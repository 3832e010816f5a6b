"""Resident memory of `rate`, fed through a pipe so that no mapped file is counted."""

import math
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.compare.processes import PROGRAM, Command, Word, words
from bench.compare.report import Row
from bench.compare.workloads import Plan, generate

GIB = 1 << 30


@dataclass(frozen=True)
class Peak:
    halfway_bytes: int
    final_bytes: int


def peak_of(source: Command, *options: Word) -> Peak:
    command = words([PROGRAM, "rate", "-", "--order", "given", *options])
    quiet = subprocess.DEVNULL
    with subprocess.Popen(words(source), stdout=subprocess.PIPE) as events:
        rate = subprocess.Popen(command, stdin=events.stdout, stdout=quiet, stderr=quiet)
        assert events.stdout
        events.stdout.close()
        samples_kib = []
        # Not ru_maxrss, which a child inherits from this process.
        while rate.poll() is None:
            status = Path(f"/proc/{rate.pid}/status").read_text()
            samples_kib += re.findall(r"VmHWM:\s*(\d+)", status)
            time.sleep(0.01)
    if rate.returncode != 0:
        sys.exit(f"bench: {' '.join(command)} failed")
    return Peak(int(samples_kib[len(samples_kib) // 2]) << 10, int(samples_kib[-1]) << 10)


def rows(plan: Plan) -> Iterator[Row]:
    players = plan.scaled(10_000_000)

    # The same number of matches in a small league shows what does not depend on the players.
    matches = players // 2
    large, small = (
        peak_of(generate(matches, league, "--id-bytes", 16), "-m", "trueskill").final_bytes
        for league in (players, 1000)
    )
    players_seen = players * -math.expm1(-8 * matches / players)
    each = (large - small) / players_seen
    work = f"Per player: trueskill, {players:,} 16-byte ids"
    yield Row(work, f"{each:.0f} B", target="<= 128 B", met=each <= 128)

    peak = peak_of(generate(10 * players, players))
    final, halfway = peak.final_bytes / GIB, peak.halfway_bytes / GIB
    work = f"Peak: defaults, {players:,} players, {10 * players:,} matches"
    yield Row(work, f"{final:.2f} GiB", target="<= 8 GiB", met=final <= 8)
    growth = final / halfway
    figures = f"{final:.2f} GiB", f"{halfway:.2f} GiB", f"{growth:.2f}x"
    yield Row("The same, against its peak halfway through", *figures, "<= 1.05x", growth <= 1.05)
