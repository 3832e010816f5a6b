"""Runs the commands of the README and the manual. docs/development.md has the conventions."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess

import pytest
from harness import PROGRAM, ROOT, TIMEOUT_SECONDS, free_port, teamskill

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

# `serve` would otherwise take its default port, which may be in use.
PROGRAM_WRAPPER = """#!/bin/sh
case "$*" in
  *--listen*) ;;
  serve*) set -- "$@" --listen {address} ;;
esac
exec {program} "$@"
"""
WAIT_FOR_SERVER = "until curl -sf -o /dev/null {address}/readyz; do kill -0 $!; sleep 0.1; done"


def blocks(page, *kinds):
    fenced = re.findall(r"^( *)```(.*)\n((?s:.*?))^\1```$", page.read_text(), re.MULTILINE)
    return [
        (kind, re.sub(f"^{indent}", "", text, flags=re.MULTILINE))
        for indent, kind, text in fenced
        if kind in kinds
    ]


def steps(page):
    """(commands, the output shown for them or None), in order."""
    for kind, text in blocks(page, "sh", "console"):
        if kind == "sh":
            yield text, None
            continue
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            yield re.fullmatch(r"((?:.*[\\|]\n)*.*\n)((?s:.*))", step).groups()


def matches_shown(shown, printed):
    lines = (line.rstrip() for line in shown.splitlines())
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else re.escape(line) + r" *\n" for line in lines
    )
    return re.fullmatch(pattern, printed.rstrip("\n") + "\n" if printed else "")


def run_script(script, folder, tools):
    env = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "no_proxy": "*"}
    log = tools / "log"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-exc", script],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(TIMEOUT_SECONDS) == 0
    finally:
        print(log.read_text()[-6000:])
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)


@pytest.mark.parametrize("page", [p for p in PAGES if any(steps(p))], ids=lambda page: page.name)
def test_commands_run_and_print_what_is_shown(page, request, tmp_path):
    folder, tools, address = tmp_path / "work", tmp_path / "tools", f"127.0.0.1:{free_port()}"
    shutil.copytree(ROOT / "examples", folder / "examples")
    tools.mkdir()
    wrapper = PROGRAM_WRAPPER.format(address=address, program=shlex.quote(str(PROGRAM)))
    (tools / "teamskill").write_text(wrapper)
    (tools / "teamskill").chmod(0o755)

    script = ""
    for number, (commands, _) in enumerate(steps(page)):
        script += f"{{\n{commands}}} >{tools}/{number}.out\n"
    wait = WAIT_FOR_SERVER.format(address=address)
    script = re.sub(
        r"\bteamskill serve(.*\\\n)*.* &( +#.*)?$", rf"\g<0>\n{wait}", script, flags=re.M
    )
    script = re.sub(r"(localhost|127\.0\.0\.1):8080", address, script)
    if ":9092" in script:
        broker = request.getfixturevalue("start_broker")()
        script = re.sub(r"(localhost|127\.0\.0\.1):9092", broker.address, script)
    run_script(script, folder, tools)

    for number, (commands, shown) in enumerate(steps(page)):
        printed = (tools / f"{number}.out").read_text()
        assert not shown or matches_shown(shown, printed), f"{commands}printed:\n{printed}"


@each_page
def test_commands_that_cannot_run_use_real_options(page):
    for _, text in blocks(page, "sh no-run", "console no-run"):
        calls = re.findall(
            r"(?:^|[ /])teamskill ([a-z]+)([^|#\n]*)", text.replace("\\\n", " "), re.M
        )
        for command, arguments in calls:
            if command == "admin":
                command += " " + arguments.split()[0]
            described = teamskill(*command.split(), "--help").stdout
            for option in re.findall(r" (--?[a-zA-Z][\w-]*)", arguments):
                assert re.search(rf"(?<![\w-]){option}(?![\w-])", described), f"{command} {option}"


@each_page
def test_links_lead_to_files(page):
    for target in re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", page.read_text()):
        assert (page.parent / target).exists(), target
