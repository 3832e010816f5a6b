# shellcheck shell=bash
# Installs compilers, libraries and tools on first use. Sourced from the root of the checkout.
#
# They come in groups, so that a demo does not wait for a linter. With a conda client each group is
# a pinned environment under .env/; without one it is a list of Debian or Ubuntu packages.

export TEAMSKILL_CACHE=${TEAMSKILL_CACHE:-$PWD/.cache}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

export CCACHE_DIR=${CCACHE_DIR:-$TEAMSKILL_CACHE/ccache}
# These let a second checkout, with its own copy of the environment, reuse the first one's objects.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK='%compiler% --version'
export CCACHE_DEPEND=1 CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime

declare -A debian_packages=(
  [build]="ccache, cmake (>= 3.25), g++ (>= 4:12), make, mold, ninja-build, pkg-config,
    libbenchmark-dev, libboost-dev (>= 1.81) | libboost1.81-dev, libcli11-dev,
    libcpp-httplib-dev, libfmt-dev, libgmock-dev, libgtest-dev, libhowardhinnant-date-dev,
    libhwy-dev, libjemalloc-dev, libnlopt-dev, libnlopt-cxx-dev, librapidcheck-dev, librdkafka-dev,
    libsimdjson-dev, libspdlog-dev, libtbb-dev, libtomlplusplus-dev, libxxhash-dev, libzstd-dev,
    nlohmann-json3-dev, prometheus-cpp-dev, libcurl4-openssl-dev | libcurl-dev, zlib1g-dev,
    curl, openssl, python3-confluent-kafka, python3-pytest, python3-selenium"
  [kafka]="default-jdk-headless (>= 2:1.17), maven"
  [test]="kcat, prometheus"
  [bench]="cargo"
)

# A group of tools is installed only if one of its programs is missing.
declare -A tool_programs=([kafka]="javac mvn" [test]="kcat promtool" [bench]="cargo")

fail() {
  echo "dev: $*" >&2
  exit 1
}

conda_client() {
  [[ ${TEAMSKILL_PACKAGES:-} != system ]] &&
    { type -P micromamba || type -P mamba || type -P conda; }
}

# Takes dependencies as Debian writes them: "a, b (>= 2) | c". Asks for root only if one is missing.
install_debian_packages() {
  local wanted=${1//$'\n'/} plan as_root=()
  type -P apt-get >/dev/null ||
    fail "found neither a conda client nor apt-get: install micromamba and run this again"
  if plan=$(apt-get --simulate --no-install-recommends satisfy "$wanted" 2>/dev/null) &&
    [[ $plan != *$'\nInst '* ]]; then
    return
  fi
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing system packages" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get satisfy -qq --no-install-recommends "$wanted" >&2
}

# Installs a group if need be, and sets `prefix` to where it is.
install_group() {
  local group=$1 file=scripts/environments/$1.yml client
  [[ $group != build ]] || file=environment.yml
  if [[ -n ${TEAMSKILL_ENV:-} ]]; then
    prefix=$TEAMSKILL_ENV
  elif client=$(conda_client); then
    prefix=$PWD/.env/$group
    if ! cmp -s "$file" "$prefix/installed.yml"; then
      echo "Installing the $group environment in .env/$group" >&2
      rm -rf "$prefix"
      CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
        "$client" env create --quiet --prefix "$prefix" --file "$file" >&2
      cp "$file" "$prefix/installed.yml"
    fi
  else
    [[ -v debian_packages[$group] ]] ||
      fail "the $group tools are pinned to conda-forge's versions: install micromamba"
    install_debian_packages "${debian_packages[$group]}"
    prefix=/usr
  fi
}

# Puts a group ahead of whatever else the machine has.
use_environment() {
  local prefix
  install_group "$1"
  PATH=$prefix/bin:$PATH
  [[ $1 != lint ]] || export CONDA_PREFIX=$prefix # conda-forge's tsc finds itself through it.
  if [[ $1 == build && $prefix != /usr ]]; then
    export CMAKE_PREFIX_PATH=$prefix PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    CXX=$prefix/bin/$(uname -m)-conda-linux-gnu-g++
    export CXX
  fi
}

# Fills in the programs that the machine lacks.
use_tools() {
  local group prefix programs
  for group; do
    read -ra programs <<<"${tool_programs[$group]}"
    type -P "${programs[@]}" >/dev/null && continue
    install_group "$group"
    PATH=$PATH:$prefix/bin
  done
}

# configure PRESET
configure() {
  use_environment build
  cmake --preset "$1" --log-level=WARNING >/dev/null
}

# build PRESET TARGET...
build() {
  configure "$1"
  cmake --build --preset "$1" --target "${@:2}" >&2
}
