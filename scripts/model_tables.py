"""Rewrites the tables of docs/models.md: `python scripts/model_tables.py PROGRAM DATA_FOLDER`."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parents[1] / "docs" / "models.md"
TEAM_HISTORIES = {
    "Call of Duty": "cwl.jsonl",
    "Counter-Strike": "csgo_hltv.jsonl",
    "Beach volleyball": "beach_volleyball.jsonl",
}
HISTORIES = TEAM_HISTORIES | {
    "Football": "football_international.csv",
    "Formula 1": "formula1.jsonl",
}
LEARNERS = ["trueskill", "glicko", "glicko2", "elo", "weng-lin"]
PAPER_LEARNERS = ["elo", "glicko", "trueskill"]
VARIANTS = ["k1", "k2", "k6", "allk", "allk-ev", "allk-ls"]

type Score = dict[str, Any]


@dataclass
class Backtester:
    program: str
    folder: Path

    def scores(self, history: str, models: Iterable[str], *options: str) -> list[Score]:
        """`history` is a name in HISTORIES, or an absolute path."""
        path = self.folder / HISTORIES.get(history, history)
        command = [self.program, "backtest", str(path), *options]
        command += ["--warmup", "0.5", "--format", "json"]
        command += [word for model in models for word in ("-m", model)]
        scores: list[Score] = json.loads(subprocess.check_output(command))["models"]
        return scores


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def lowest_in_bold(losses: Sequence[float], texts: Sequence[str]) -> list[str]:
    best = min(losses)
    return [
        f"**{text}**" if loss == best else text for loss, text in zip(losses, texts, strict=True)
    ]


def default_cells(scores: Sequence[Score]) -> list[str]:
    if scores[0]["two_team_matches"] == 0:
        errors = [score["pair_error"] for score in scores]
        return lowest_in_bold(errors, [f"{error:.1%}" for error in errors])
    texts = [f"{score['log_loss']:.4f}, {score['accuracy']:.1%}" for score in scores]
    return lowest_in_bold([score["log_loss"] for score in scores], texts)


def defaults(backtester: Backtester) -> str:
    models = ["chemistry", *LEARNERS, "trueskill:allk-ev", "glicko:allk-ev"]
    columns = [default_cells(backtester.scores(history, models)) for history in HISTORIES]
    return table(["Model", *HISTORIES], zip([f"`{m}`" for m in models], *columns, strict=True))


def variants(backtester: Backtester) -> str:
    rows = []
    for history in TEAM_HISTORIES:
        for learner in PAPER_LEARNERS:
            models = [f"{learner}:{variant}" for variant in VARIANTS]
            losses = [s["log_loss"] for s in backtester.scores(history, models, "--preset=paper")]
            cells = lowest_in_bold(losses, [f"{loss:.4f}" for loss in losses])
            rows.append([history, f"`{learner}`", *cells])
    return table(["History", "Learner", *(f"`{variant}`" for variant in VARIANTS)], rows)


def gain(score: Score, measure: str) -> str:
    difference = score["differences"][measure]
    return f"{100 * difference['value']:+.1f} ± {50 * (difference['high'] - difference['low']):.1f}"


def gains(backtester: Backtester) -> str:
    rows = []
    for history in TEAM_HISTORIES:
        for learner in PAPER_LEARNERS:
            row = [history, f"`{learner}`"]
            for start in ("prior", "members"):
                options = ["--preset=paper", f"--set=subgroup_start={start}"]
                _, score = backtester.scores(history, [learner, f"{learner}:allk-ev"], *options)
                row += [gain(score, "accuracy"), gain(score, "close_accuracy")]
            rows.append(row)
    head = ["All, `prior`", "Close, `prior`", "All, `members`", "Close, `members`"]
    return table(["History", "Learner", *head], rows)


def rewrite(path: Path, tables: dict[str, str]) -> None:
    page = path.read_text()
    for name, text in tables.items():
        marker = f"<!-- table: {name} -->\n\n"
        page, count = re.subn(rf"{marker}(\|.*\n)*", marker + text, page)
        if count != 1:
            sys.exit(f"{path} must have one line {marker.strip()}")
    path.write_text(page)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    backtester = Backtester(sys.argv[1], Path(sys.argv[2]))
    rewrite(PAGE, {make.__name__: make(backtester) for make in (defaults, variants, gains)})


if __name__ == "__main__":
    main()
