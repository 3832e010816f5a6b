"""The installed program, the tarball and the library, each used from outside the checkout."""

import os
import re
import tarfile
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, json_lines, require_tool, run

MATCH = '{"teams":[{"players":["ana","bo"],"rank":1},{"players":["cy","di"],"rank":2}]}\n'
BUILD_SECONDS = 1800


def rate_one_match(program, **options):
    arguments = ["rate", "-", "-m", "trueskill", "--format", "jsonl"]
    return run(program, *arguments, input=MATCH, **options).stdout


def check_example(folder, *definitions):
    launcher = "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"
    run(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        ROOT / "examples/library",
        "-B",
        folder,
        launcher,
        *definitions,
    )
    # With this base the compiler cache knows the fetched sources again in another folder.
    env = os.environ | {"CCACHE_BASEDIR": str(folder)}
    run("cmake", "--build", folder, env=env, timeout=BUILD_SECONDS)

    ana = next(row for row in json_lines(rate_one_match(PROGRAM)) if row["player"] == "ana")
    printed = run(folder / "game_server").stdout
    assert printed.startswith(f"ana: {ana['mu']:g} +- {ana['sigma']:g}\n")
    assert printed in (ROOT / "docs/library.md").read_text()
    assert "rdkafka" not in run("ldd", folder / "game_server").stdout


def test_installed_program_and_library(tmp_path):
    prefix = tmp_path / "prefix"
    run(require_tool("cmake"), "--install", PROGRAM.parent, "--prefix", prefix)

    assert rate_one_match(prefix / "bin/teamskill") == rate_one_match(PROGRAM)
    check_example(tmp_path / "example", f"-Dteamskill_ROOT={prefix}", "-DTEAMSKILL_GIT_URL=unused")


def test_library_from_a_git_url(tmp_path):
    head = run("git", "-C", ROOT, "rev-parse", "HEAD", check=False)
    if head.returncode != 0:
        pytest.skip("the source tree is not a git checkout")
    check_example(
        tmp_path,
        f"-DTEAMSKILL_GIT_URL={ROOT.as_uri()}",
        f"-DTEAMSKILL_GIT_TAG={head.stdout.strip()}",
        "-DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=NEVER",
    )


def test_manual_shows_the_example():
    example = (ROOT / "examples/library/main.cpp").read_text()
    assert example in (ROOT / "docs/library.md").read_text()


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    if not Path(os.environ.get("CMAKE_PREFIX_PATH", "/usr"), "conda-meta").is_dir():
        pytest.skip("the package is made from the conda environment of ./dev test")
    tarball = ROOT / run(ROOT / "dev", "package", timeout=BUILD_SECONDS).stdout.strip()
    folder = tmp_path_factory.mktemp("package")
    with tarfile.open(tarball) as archive:
        archive.extractall(folder, filter="data")
    (top,) = folder.iterdir()
    return top


def test_package_loads_nothing_from_outside_but_glibc(unpacked):
    loaded = re.findall(r"(\S+) => (\S+)", run("ldd", unpacked / "bin/teamskill").stdout)
    outside = {name for name, path in loaded if not Path(path).resolve().is_relative_to(unpacked)}
    glibc = {"libanl", "libc", "libdl", "libm", "libpthread", "libresolv", "librt"}
    assert {name.split(".")[0] for name in outside} <= glibc
    assert any((unpacked / "licenses/librdkafka").iterdir())


def test_package_rates_a_file(unpacked):
    assert rate_one_match(unpacked / "bin/teamskill", env={}, cwd="/") == rate_one_match(PROGRAM)


def test_package_serves_from_kafka(unpacked, broker, topic, serve):
    broker.produce(topic, [MATCH.strip()])
    service = serve("-b", broker.address, "-t", topic, program=unpacked / "bin/teamskill")
    service.wait_for_events(1, topic)
    assert broker.latest(f"{topic}.skills").keys() == {"ana", "bo", "cy", "di"}
