"""File to ratings, against skillratings."""

from collections.abc import Iterator
from functools import partial

from bench.compare import peers
from bench.compare.processes import PROGRAM, Command, medians, output_of, wall_seconds
from bench.compare.report import Row, speed_row
from bench.compare.workloads import Plan

PEER_OPTIONS = {"plain": [], "with subgroups": ["--subgroups"]}
TARGETS = [  # Model, workers, peer, ratio.
    ("trueskill", 1, "plain", 2.5),
    ("trueskill", 2, "plain", 4.5),
    ("trueskill:allk-ev", 1, "with subgroups", 8),
    ("trueskill:allk-ev", 2, "with subgroups", 14),
    ("chemistry", 2, "plain", 1.5),
]


def check_peer(plan: Plan) -> None:
    """In a league this small every subgroup plays again, so we publish them all."""
    history, subgroups = plan.history(5000, 10), plan.folder / "subgroups.jsonl"
    for model, options in [("trueskill", []), ("trueskill:allk-ev", ["--subgroups"])]:
        rate: Command = [PROGRAM, "rate", history, "-m", model, "--format", "jsonl"]
        ours = output_of(*rate, "--subgroups", subgroups) + subgroups.read_text()
        theirs = output_of(peers.skillratings(), "rate", history, "--all", *options)
        skills = [peers.skills(text.splitlines()) for text in (ours, theirs)]
        peers.require_agreement(f"skillratings, {model}", *skills)


def rows(plan: Plan) -> Iterator[Row]:
    check_peer(plan)
    history = plan.history(plan.matches, plan.players)
    commands: dict[object, Command] = {}
    for model, workers, peer, _ in TARGETS:
        commands[model, workers] = [PROGRAM, "rate", history, "-m", model, "--workers", workers]
        commands[peer] = [peers.skillratings(), "rate", history, *PEER_OPTIONS[peer]]
    seconds = medians(plan.runs, *(partial(wall_seconds, *line) for line in commands.values()))
    rates = {key: plan.matches / taken for key, taken in zip(commands, seconds, strict=True)}
    for model, workers, peer, target in TARGETS:
        work = f"{model}, --workers {workers}, against {peer}"
        yield speed_row(work, rates[model, workers], rates[peer], target)
