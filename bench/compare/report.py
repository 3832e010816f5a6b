"""Prints results as Markdown tables."""

import os
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    other: str = ""
    result: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {None: "", True: "met", False: "MISSED"}[self.met]
        return (
            f"| {self.work:58} | {self.ours:>10} | {self.other:>10} | {self.result:>7} "
            f"| {self.target:>14} | {verdict:6} |"
        )


def per_second(rate: float) -> str:
    return f"{rate / 1e6:.2f} M/s" if rate >= 1e6 else f"{rate / 1e3:.1f} k/s"


def speed_row(work: str, ours: float, other: float, target: float) -> Row:
    ratio = ours / other
    met = ratio >= target
    return Row(work, per_second(ours), per_second(other), f"{ratio:.2f}x", f">= {target:g}x", met)


def print_heading(section: str) -> None:
    print(f"\n| {section:58} |  teamskill |    against |   ratio |         target |        |")
    print(f"|{'-' * 60}|{'-' * 11}:|{'-' * 11}:|{'-' * 8}:|{'-' * 15}:|{'-' * 8}|", flush=True)


def print_machine(scale: float, runs: int) -> None:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    cores = f"{len(os.sched_getaffinity(0))} cores"
    print(*processor, cores, f"load {os.getloadavg()[0]:.1f}", sep=", ")
    print(f"Scale {scale:g}, medians of {runs} alternating runs, rates in matches", flush=True)
