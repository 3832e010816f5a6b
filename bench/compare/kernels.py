"""The update alone, on one core."""

import json
from collections.abc import Iterator
from functools import partial

from bench.compare import peers
from bench.compare.processes import medians, output_of
from bench.compare.report import Row, speed_row
from bench.compare.workloads import Plan

SUITES = "build/teamskill_bench"


def our_rate(benchmark: str) -> float:
    report = output_of(SUITES, f"--benchmark_filter={benchmark}", "--benchmark_format=json")
    (result,) = json.loads(report)["benchmarks"]
    return float(result["items_per_second"])


def peer_rate(teams: int, team_size: int) -> float:
    return float(output_of(peers.skillratings(), "kernel", teams, team_size))


def rows(plan: Plan) -> Iterator[Row]:
    for work, benchmark, teams, team_size, target in [
        ("Two-team update", "^two_team_update/4v4$", 2, 4, 4),
        ("8-player free-for-all update", "^free_for_all_update/8$", 8, 1, 8),
    ]:
        contenders = partial(our_rate, benchmark), partial(peer_rate, teams, team_size)
        ours, peer = medians(plan.runs, *contenders)
        yield speed_row(f"{work}, against skillratings", ours, peer, target)
