"""Other shapes of work, where the program is held only against itself."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.compare import services
from bench.compare.processes import PROGRAM, Command, Word, free_port, medians, wall_seconds
from bench.compare.report import Row, per_second, speed_row
from bench.compare.workloads import Plan

SEATS = 4_000_000
SHAPES: list[tuple[str, int, int, Command]] = [  # Name, teams, team size, other options.
    ("1v1", 2, 1, []),
    ("5v5", 2, 5, []),
    ("16v16", 2, 16, []),
    ("100-player free-for-all", 100, 1, []),
    ("128-byte ids", 2, 4, ["--id-bytes", 128]),
    ("Skewed activity", 2, 4, ["--skew", 1]),
    ("CSV", 2, 4, ["--format", "csv"]),
]
MODELS = ["chemistry", "trueskill", "trueskill:allk-ev", "glicko", "glicko2", "elo", "weng-lin"]
REAL_DATA = Path("../shared/data")


def worker_row(plan: Plan, work: str, matches: int, *arguments: Word) -> Row:
    rate: Command = [PROGRAM, "rate", *arguments, "--workers"]
    two, one = medians(plan.runs, *(partial(wall_seconds, *rate, count) for count in (2, 1)))
    return speed_row(f"{work}: 2 workers against 1", matches / two, matches / one, 1)


def http_seconds(plan: Plan, history: Path) -> float:
    address = f"127.0.0.1:{free_port()}"
    with services.serve(plan, address):
        return wall_seconds(PROGRAM, "replay", history, "--url", f"http://{address}")


def rows(plan: Plan) -> Iterator[Row]:
    for name, teams, size, options in SHAPES:
        matches = plan.scaled(SEATS // (teams * size))
        shape: Command = ["--teams", teams, "--team-size", size, *options]
        yield worker_row(plan, name, matches, plan.history(matches, plan.players, *shape))

    matches = plan.scaled(SEATS // 8)
    history = plan.history(matches, plan.players)
    yield worker_row(plan, "20-player league", matches, plan.history(matches, 20))
    yield worker_row(plan, "--rated", matches, history, "--rated", plan.folder / "rated.jsonl")
    for model in MODELS:
        yield worker_row(plan, f"-m {model}", matches, history, "-m", model)
    for real in sorted(REAL_DATA.glob("*.jsonl")):
        yield worker_row(plan, real.name, real.read_bytes().count(b"\n"), real)

    inputs = plan.history(10 * matches, plan.players), history, plan.history(10, 20)
    large, small, tiny = medians(
        plan.runs, *(partial(wall_seconds, PROGRAM, "rate", path) for path in inputs)
    )
    figures = f"{large:.2f} s", f"{small:.2f} s", f"{large / small:.1f}x"
    yield Row("Ten times the matches", *figures, "<= 12x", large <= 12 * small)
    yield Row("Start-up: 10 matches", f"{tiny * 1000:.0f} ms")

    (seconds,) = medians(plan.runs, partial(http_seconds, plan, history))
    yield Row("Embedded serve, fed over HTTP", per_second(matches / seconds))
