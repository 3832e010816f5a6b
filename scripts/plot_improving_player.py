"""Draws docs/improving-player.svg: `python scripts/plot_improving_player.py build/teamskill`."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

MATCHES = 40_000
# The true noise, and a wide prior. Results show only differences, so its mean sets the scale.
MODEL = ["-m", "trueskill", "--set", "mu=125", "--set", "sigma=40", "--set", "beta=5"]
DRIFT = 0.4


@dataclass
class Estimate:
    match: int
    mu: float
    sigma: float
    true_skill: float


def follow(program: Path, tau: float) -> list[Estimate]:
    """The improving player's rating after each of his matches."""
    with tempfile.TemporaryDirectory() as folder:
        truth, rated = Path(folder, "truth.jsonl"), Path(folder, "rated.jsonl")
        scenario = ["--scenario", "book", "--matches", str(MATCHES), "--truth", str(truth)]
        history = subprocess.check_output([program, "generate", *scenario])
        settings = ["--set", "draw_probability=0", "--set", f"tau={tau}", "--rated", str(rated)]
        command = [str(program), "rate", "-", *MODEL, *settings]
        subprocess.run(command, input=history, capture_output=True, check=True)
        steps, records = (
            [json.loads(line) for line in path.read_text().splitlines() if '"elliot"' in line]
            for path in (truth, rated)
        )
    estimates = []
    for record in records:
        seats = (seat for team in record["teams"] for seat in team["players"])
        seat = next(seat for seat in seats if seat["player"] == "elliot")
        skill = [step["skill"] for step in steps if step["from_match"] <= record["seq"]][-1]
        estimates.append(Estimate(record["seq"], seat["mu"], seat["sigma"], skill))
    return estimates


def x_of(match: int) -> float:
    return round(60 + 520 * match / MATCHES, 1)


def y_of(skill: float) -> float:
    return round(290 - 4.5 * (min(max(skill, 90), 150) - 90), 1)


def text(x: float, y: float, words: object, anchor: str = "start", colour: str = "#555") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def corners(points: list[tuple[int, float]]) -> str:
    return " ".join(f"{x_of(match)},{y_of(skill)}" for match, skill in points)


def line(points: list[tuple[int, float]], colour: str, width: float = 2) -> str:
    style = f'fill="none" stroke="{colour}" stroke-width="{width}"'
    return f'<polyline points="{corners(points)}" {style}/>'


def curve(estimates: list[Estimate], colour: str) -> list[str]:
    shown = estimates[::4]
    upper = [(e.match, e.mu + e.sigma) for e in shown]
    lower = [(e.match, e.mu - e.sigma) for e in reversed(shown)]
    band = f'<polygon points="{corners(upper + lower)}" fill="{colour}" opacity="0.2"/>'
    return [band, line([(e.match, e.mu) for e in shown], colour)]


def draw(fixed: list[Estimate], drifting: list[Estimate]) -> str:
    parts = ['<rect width="720" height="340" fill="white"/>']
    for skill in range(90, 151, 10):
        parts += [line([(0, skill), (MATCHES, skill)], "#e2e5eb", 1)]
        parts += [text(52, y_of(skill) + 4, skill, "end")]
    for match in range(0, MATCHES + 1, MATCHES // 4):
        parts += [text(x_of(match), 308, f"{match:,}", "middle")]
    parts += [text(320, 330, "Matches in the pool", "middle"), text(14, 12, "Skill")]
    parts += [*curve(fixed, "#d9690c"), *curve(drifting, "#1266d9")]
    parts += [line([(e.match, e.true_skill) for e in fixed[::2]], "#1b2230", 1.5)]
    parts += [
        text(590, y_of(fixed[-1].true_skill) - 6, "True skill", colour="#1b2230"),
        text(590, y_of(fixed[-1].true_skill) + 12, f"With drift (tau {DRIFT})", colour="#1266d9"),
        text(590, y_of(fixed[-1].mu) + 4, "No drift (tau 0)", colour="#d9690c"),
    ]
    frame = 'viewBox="0 0 720 340" font-family="sans-serif" font-size="12"'
    title = "<title>An improving player's rating, with and without drift</title>"
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', title, *parts, "</svg>\n"]
    )


if __name__ == "__main__":
    built = Path(sys.argv[1]).resolve()
    plot = Path(__file__).resolve().parents[1] / "docs" / "improving-player.svg"
    plot.write_text(draw(follow(built, 0), follow(built, DRIFT)))
