"""Builds the peers in bench/peers, and checks that they compute what we do."""

import json
import math
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from bench.compare.processes import Command, output_of

# skillratings approximates the normal distribution, to about seven digits a match.
TOLERANCE = 1e-4


@cache
def skillratings() -> Path:
    manifest, target = "bench/peers/skillratings/Cargo.toml", Path("build/peers/skillratings")
    cargo = ["cargo", "build", "--release", "--manifest-path", manifest]
    output_of("env", "RUSTFLAGS=-C target-cpu=native", *cargo, "--target-dir", target)
    return target / "release/skillratings-peer"


@cache
def kafka_streams() -> Command:
    project, target = "bench/peers/kafka_streams/pom.xml", "build/peers/kafka_streams"
    output_of("mvn", "--batch-mode", "--file", project, "compile", "dependency:copy-dependencies")
    return ["-cp", f"{target}/classes:{target}/dependency/*", "peer.Main"]


def skills(lines: Iterable[str]) -> dict[str, Any]:
    """The last mean and deviation of each player or subgroup in these records."""
    return {
        record.get("player") or " ".join(sorted(record["players"])): {
            "mu": record["mu"],
            "sigma": record["sigma"],
        }
        for record in map(json.loads, lines)
    }


def require_agreement(place: str, ours: Any, theirs: Any) -> None:
    """Stops the benchmark unless all that is in `theirs` is in `ours`: a race needs one course."""
    if isinstance(theirs, dict) and theirs and theirs.keys() <= ours.keys():
        for key, value in theirs.items():
            require_agreement(f"{place}: {key}", ours[key], value)
    elif isinstance(theirs, list) and theirs and len(theirs) == len(ours):
        require_agreement(place, dict(enumerate(ours)), dict(enumerate(theirs)))
    elif isinstance(theirs, float) and math.isclose(
        ours, theirs, rel_tol=TOLERANCE, abs_tol=TOLERANCE
    ):
        return
    elif isinstance(theirs, dict | list) or ours != theirs:
        sys.exit(f"bench: {place}: we have {ours!s:.200}, and the peer {theirs!s:.200}")
