"""./dev bench: the Google Benchmark suites, then the program beside its peers."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.compare import files, kafka, kernels, memory, recovery, width
from bench.compare.report import Row, print_heading, print_machine
from bench.compare.workloads import Plan

SECTIONS: dict[str, Callable[[Plan], Iterator[Row]]] = {
    "kernels": kernels.rows,
    "files": files.rows,
    "kafka": kafka.throughput_rows,
    "latency": kafka.latency_rows,
    "memory": memory.rows,
    "recovery": recovery.rows,
    "width": width.rows,
}


def main() -> None:
    names = ["micro", *SECTIONS, "api"]
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Times teamskill and its peers. docs/performance.md has the method.",
        epilog="Example: ./dev bench files kafka --scale 0.2 --runs 1",
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of: {', '.join(names)}")
    parser.add_argument("--runs", type=int, default=3, help="runs behind a median (default 3)")
    parser.add_argument(
        "--scale", type=float, default=1, help="share of the full workloads to run (default 1)"
    )
    options = parser.parse_args()
    if unknown := set(options.sections) - set(names):
        parser.error(f"no section {unknown.pop()}: choose from {', '.join(names)}")

    print_machine(options.scale, options.runs)
    # In the checkout, as the system's temporary folder may be in memory.
    with tempfile.TemporaryDirectory(prefix="bench-", dir="build") as folder:
        plan = Plan(Path(folder).resolve(), options.scale, options.runs)
        for name in options.sections or names:
            if name == "micro":
                subprocess.run([kernels.SUITES], check=True)
                continue
            print_heading(name)
            if name == "api":
                players = str(int(10_000_000 * options.scale))
                settings = {"TEAMSKILL_BENCH_PLAYERS": players, "TMPDIR": folder}
                subprocess.run(["build/teamskill_api_bench"], env=os.environ | settings, check=True)
                continue
            for row in SECTIONS[name](plan):
                print(row, flush=True)


if __name__ == "__main__":
    main()
