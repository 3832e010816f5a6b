"""Rewrites the tables of docs/chemistry.md: `python -m scripts.chemistry_tables PROGRAM DATA`."""

import itertools
import json
import math
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scripts.model_tables import HISTORIES, LEARNERS, Backtester, Score, rewrite, table

PAGE = Path(__file__).resolve().parents[1] / "docs" / "chemistry.md"
TERMS = [
    *["drift", "form", "experience", "company", "margin", "statistics", "modes", "synergy"],
    *["familiarity", "parties", "uneven_teams", "quitting", "sides"],
]
# The starting values that matter most on real histories. `left_out` checks that they are current.
STARTS = {
    "beta": 10,
    "tau": 0.3,
    "break_drift": 0.35,
    "form_spread": 2.5,
    "improvement": 2,
    "late_start": 0.5,
    "teammate_pull": 0.15,
    "opponent_pull": 0.1,
    "margin_weight": 0.6,
    "mode_spread": 1.7,
    "pair_spread": 0.8,
    "self_tuning": 1,
}


def lobby_matches(count: int = 20_000, players: int = 600) -> Iterator[dict[str, Any]]:
    """Ranks only, with no times: uneven teams, many draws, quitters, and friends who gel."""
    dice = random.Random(1)
    skills = [dice.gauss(0, 1) for _ in range(players)]
    together: Counter[tuple[int, ...]] = Counter()

    def play(circles: Sequence[int]) -> tuple[float, list[dict[str, Any]]]:
        seats: list[dict[str, Any]] = []
        performance = 0.0
        for circle in circles:
            friends = sorted(dice.sample(range(6 * circle, 6 * circle + 6), dice.randint(1, 3)))
            queued = dice.random() < 0.5
            for pair in itertools.combinations(friends, 2):
                performance += 0.5 * queued + together[pair] / (together[pair] + 10)
                together[pair] += 1
            for player in friends:
                quits = dice.random() < (0.3 if player % 10 == 0 else 0.005)
                performance += 1.5 + skills[player] + dice.gauss(0, 1.2) - 2.5 * quits
                seats.append({"id": player, "party": circle if queued else None, "quit": quits})
        return performance, seats

    for _ in range(count):
        circles = dice.sample(range(players // 6), 4)
        (first, first_seats), (second, second_seats) = play(circles[:2]), play(circles[2:])
        teams = [(first_seats, second - first), (second_seats, first - second)]
        yield {"teams": [{"players": seats, "rank": 1 + (gap > 1.5)} for seats, gap in teams]}


def loss_of(score: Score) -> float:
    return float(score["log_loss" if score["two_team_matches"] else "pair_error"])


@dataclass
class Losses:
    backtester: Backtester
    histories: dict[str, str]
    known: dict[tuple[str, ...], float] = field(default_factory=dict)

    def of(self, name: str, *settings: str) -> float:
        key = (name, *settings)
        if key not in self.known:
            options = [f"--set={setting}" for setting in settings]
            (score,) = self.backtester.scores(self.histories[name], ["chemistry"], *options)
            self.known[key] = loss_of(score)
        return self.known[key]

    def rise(self, name: str, *settings: str) -> float:
        return self.of(name, *settings) - self.of(name)


def results(losses: Losses) -> str:
    rows = []
    for name, history in losses.histories.items():
        ours, *others = losses.backtester.scores(history, ["chemistry", *LEARNERS])
        trueskill, best = others[0], min(others, key=loss_of)
        row = [name, f"{loss_of(ours):.4f}", f"{loss_of(trueskill):.4f}"]
        row.append(f"{loss_of(best):.4f} `{best['model']}`")
        if ours["two_team_matches"]:
            gains = [math.log(2) - loss_of(score) for score in (ours, trueskill)]
            row.append(f"{gains[0] / gains[1]:.2f}" if gains[1] > 0 else "TrueSkill has none")
            row.append(f"{ours['calibration_error']:.3f}")
        rows.append([*row, "", ""][:6])
    head = ["History", "`chemistry`", "`trueskill`", "Best classic"]
    return table([*head, "Gain over a coin, times TrueSkill's", "Calibration error"], rows)


def terms(losses: Losses) -> str:
    def cell(rise: float) -> str:
        return f"{round(10_000 * rise)}" if rise else ""

    rows = [
        [f"`{setting}`", *(cell(losses.rise(name, setting)) for name in losses.histories)]
        for setting in [*(f"{term}=off" for term in TERMS), "self_tuning=0"]
    ]
    return table(["Setting", *losses.histories], rows)


def chosen_by(losses: Losses, names: Sequence[str]) -> list[str]:
    """Each start halved or doubled, and each term switched off, where that helps `names`."""
    choices = [[f"{key}={start / 2}", f"{key}={start * 2}"] for key, start in STARTS.items()]
    choices += [[f"{term}=off"] for term in TERMS]
    chosen = []
    for options in choices:
        rise, best = min((sum(losses.rise(name, o) for name in names), o) for o in options)
        if rise < 0:
            chosen.append(best)
    return chosen


def left_out(losses: Losses) -> str:
    rows = []
    for name in HISTORIES:
        if losses.rise(name, *(f"{key}={start}" for key, start in STARTS.items())):
            sys.exit("STARTS no longer holds the defaults")
        variants = [[], chosen_by(losses, [other for other in HISTORIES if other != name])]
        variants += [[f"{key}={start * by}" for key, start in STARTS.items()] for by in (0.5, 2)]
        rows.append([name, *(f"{losses.of(name, *settings):.4f}" for settings in variants)])
    head = ["Defaults", "Chosen on the other four", "All halved", "All doubled"]
    return table(["History", *head], rows)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    program = sys.argv[1]
    with tempfile.TemporaryDirectory() as folder:
        shooter, lobby = Path(folder, "shooter.jsonl"), Path(folder, "lobby.jsonl")
        generate = [program, "generate", "--matches=30000", "--players=1000", "--seed=1"]
        shooter.write_bytes(subprocess.check_output(generate))
        lobby.write_text("".join(json.dumps(match) + "\n" for match in lobby_matches()))
        histories = {name: name for name in HISTORIES}
        histories |= {"Generated shooter": str(shooter), "Generated lobby": str(lobby)}
        losses = Losses(Backtester(program, Path(sys.argv[2])), histories)
        rewrite(PAGE, {make.__name__: make(losses) for make in (results, terms, left_out)})


if __name__ == "__main__":
    main()
