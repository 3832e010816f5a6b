"""./dev lint [--fix] [FILE...]: runs each checker over its kind of file, by default all of them."""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path.cwd()
CLEAN_RESULTS = Path(os.environ["TEAMSKILL_CACHE"]) / "clang-tidy"


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def passes(*command: str) -> bool:
    """Runs a checker, and shows what it said only if it found something."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout.rstrip(), file=sys.stderr)
    return done.returncode == 0


@cache
def compile_commands() -> dict[Path, str]:
    entries = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve(): entry["command"] for entry in entries}


def with_our_headers(source: Path) -> list[Path]:
    found = [source]
    for path in found:
        for name in re.findall(r'^\s*#\s*include "(.+?)"', path.read_text(), re.MULTILINE):
            if (ROOT / name).exists() and ROOT / name not in found:
                found.append(ROOT / name)
    return found


def passes_clang_tidy(name: str) -> bool:
    """Remembers a clean result under the hash of everything that decided it."""
    source = ROOT / name
    # For a file outside the build, such as an example, clang-tidy borrows a neighbour's flags.
    command = compile_commands().get(source, compile_commands()[ROOT / "app/main.cpp"])
    compiler, flags = command.split(" ", 1)
    digest = hashlib.sha256(flags.replace(str(ROOT), "").encode())
    settings = [".clang-tidy", "environment.yml", "scripts/environments/lint.yml"]
    for path in [*map(Path, settings), *with_our_headers(source)]:
        digest.update(path.read_bytes())
    marker = CLEAN_RESULTS / digest.hexdigest()
    if marker.exists():
        return True

    # Clang must read the standard library of the compiler that the build uses. One SIMD target is
    # enough, as they all compile the same source.
    extra_flags = [
        f"--sysroot={output_of(compiler, '-print-sysroot')}",
        f"--gcc-install-dir={Path(output_of(compiler, '-print-libgcc-file-name')).parent}",
        "-DHWY_COMPILE_ONLY_STATIC",
        "-w",
    ]
    arguments = [f"--extra-arg={flag}" for flag in extra_flags]
    if not passes("clang-tidy", "--quiet", "-p", "build", *arguments, name):
        return False
    CLEAN_RESULTS.mkdir(parents=True, exist_ok=True)
    marker.touch()
    return True


def checker_commands(files: list[str], fix: bool) -> list[list[str]]:
    def over(pattern: str, *command: str) -> list[str]:
        matching = [name for name in files if re.search(pattern, name)]
        return [*command, *matching] if matching else []

    scripts = r"^app/.*\.js$"
    commands = [
        over(r"\.(cpp|h)$", "clang-format", *(["-i"] if fix else ["--dry-run", "--Werror"])),
        over(r"\.py$", "ruff", "format", *([] if fix else ["--diff"])),
        over(r"\.py$", "ruff", "check", *(["--fix"] if fix else [])),
        over(r"^(?!tests/).*\.py$", "mypy"),
        over(r"\.sh$|^dev$|^\.ci/run$", "shellcheck", "--external-sources"),
        over(r"^app/.*\.(js|css)$", "biome", "check", "--write" if fix else "--error-on-warnings"),
        ["tsc"] if over(scripts) else [],
    ]
    return [command for command in commands if command]


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", epilog="Example: ./dev lint --fix ratings")
    parser.add_argument("--fix", action="store_true", help="reformat, and apply safe fixes")
    parser.add_argument("paths", nargs="*", metavar="FILE", help="files or folders")
    options = parser.parse_args()

    listing = ("git", "ls-files", "--cached", "--others", "--exclude-standard", "--")
    names = output_of(*listing, *options.paths).splitlines()
    files = [name for name in names if "/vendor/" not in name and Path(name).exists()]
    if not files:
        parser.error("no such file in the checkout")

    results = [passes(*command) for command in checker_commands(files, options.fix)]
    sources = [name for name in files if name.endswith(".cpp")]
    with ThreadPoolExecutor(int(os.environ["CMAKE_BUILD_PARALLEL_LEVEL"])) as pool:
        results += pool.map(passes_clang_tidy, sources)
    print(f"lint: {len(files)} files, {results.count(False)} failed checks", file=sys.stderr)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
