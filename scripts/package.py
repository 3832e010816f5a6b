"""./dev package: the program with every library it needs but glibc, and their licences."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

PROGRAM = Path("build/teamskill")
# Their code is compiled into the program, so no bundled file leads to them.
HEADER_ONLY_PACKAGES = {
    "cli11",
    "cpp-httplib",
    "libboost-headers",
    "nlohmann_json",
    "tomlplusplus",
    "xxhash",
}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_from(environment: Path) -> dict[str, Path]:
    """The files that the program loads from the environment, by the name it asks for."""
    loaded = re.findall(r"(\S+) => (/.*) \(0x", output_of("ldd", PROGRAM))
    files = {name: Path(path).resolve() for name, path in loaded}
    return {name: path for name, path in files.items() if path.is_relative_to(environment)}


def copy_licences(environment: Path, libraries: list[Path], folder: Path) -> None:
    bundled = {str(path.relative_to(environment)) for path in libraries}
    index = []
    for record in sorted(environment.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        name = package["name"]
        if name not in HEADER_ONLY_PACKAGES and bundled.isdisjoint(package["files"]):
            continue
        # Most packages keep their licences in the package cache; GCC's install theirs.
        cached = Path(package["extracted_package_dir"], "info", "licenses")
        installed = [file for file in package["files"] if file.startswith("share/licenses/")]
        if not cached.is_dir() and not installed:
            sys.exit(f"dev: the licence of {name} is not in {cached}: delete .env and try again")
        texts = cached if cached.is_dir() else (environment / installed[0]).parent
        shutil.copytree(texts, folder / name)
        index.append(f"{name} {package['version']} {package['build']}: {package['license']}\n")
    heading = "Builds from conda-forge, whose recipe for each package names its source.\n\n"
    (folder / "README").write_text(heading + "".join(index))


def lay_out(environment: Path, folder: Path) -> None:
    output_of("cmake", "--install", "build", "--component", "program", "--prefix", folder)
    output_of(
        "patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", folder / "bin/teamskill"
    )
    libraries = libraries_from(environment)
    (folder / "lib").mkdir()
    for name, path in libraries.items():
        shutil.copy(path, folder / "lib" / name)
    copy_licences(environment, list(libraries.values()), folder / "licenses")
    for pages in ("deploy", "docs", "examples"):
        shutil.copytree(pages, folder / pages)
    for page in Path().glob("*.md"):
        shutil.copy(page, folder)


def main() -> None:
    environment = Path(os.environ.get("CMAKE_PREFIX_PATH", "/usr")).resolve()
    if not (environment / "conda-meta").is_dir():
        sys.exit("dev: only conda-forge's libraries run on any distribution: install micromamba")
    version = output_of(PROGRAM, "--version").split()[-1]
    name = f"teamskill-{version}-linux-{platform.machine()}"
    tarball = Path("build", f"{name}.tar.gz")
    with (
        tempfile.TemporaryDirectory() as scratch,
        tarfile.open(tarball, "w:gz", compresslevel=6) as archive,
    ):
        lay_out(environment, Path(scratch, name))
        archive.add(Path(scratch, name), name)
    print(tarball)


if __name__ == "__main__":
    main()
