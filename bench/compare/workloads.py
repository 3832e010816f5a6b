"""Generated histories, and the sizes at which they are run."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.compare.processes import PROGRAM, Command, Word, words


def generate(matches: int, players: int, *options: Word, seed: int = 1) -> Command:
    """4v4 among players drawn uniformly, unless the options say otherwise."""
    sizes: Command = ["--matches", matches, "--players", players, "--seed", seed]
    return [PROGRAM, "generate", "--scenario", "uniform", *sizes, *options]


@dataclass(frozen=True)
class Plan:
    folder: Path
    scale: float
    runs: int

    def scaled(self, count: int) -> int:
        return max(round(count * self.scale), 200)

    @property
    def matches(self) -> int:
        return self.scaled(5_000_000)

    @property
    def players(self) -> int:
        return self.scaled(1_000_000)

    def history(self, matches: int, players: int, *options: Word) -> Path:
        name = "_".join(words([matches, players, *options]))
        path = self.folder / (name + (".csv" if "csv" in options else ".jsonl"))
        if not path.exists():
            with path.open("wb") as file:
                subprocess.run(words(generate(matches, players, *options)), stdout=file, check=True)
                # Writing it back in the background would slow the first run.
                os.fsync(file.fileno())
        return path
