# shellcheck shell=bash
# Installs compilers, libraries and tools on first use. Sourced from the root of the checkout.
#
# They come in groups, so that a demo does not wait for a linter. With a conda client each group is
# a pinned environment under .env/; without one it is a list of Debian or Ubuntu packages, and
# the machine brings GCC, CMake and Python.

export TEAMSKILL_CACHE=${TEAMSKILL_CACHE:-$PWD/.cache}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

export CCACHE_DIR=${CCACHE_DIR:-$TEAMSKILL_CACHE/ccache}
# These let a second checkout, with its own copy of the environment, reuse the first one's objects.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK='%compiler% --version'
export CCACHE_DEPEND=1

declare -A debian_packages=(
  [build]="ccache, make, mold, ninja-build, pkg-config, curl, openssl,
    libbenchmark-dev, libboost-dev (>= 1.81) | libboost1.81-dev, libcli11-dev,
    libcpp-httplib-dev, libfmt-dev, libgmock-dev, libgtest-dev, libhwy-dev, libjemalloc-dev,
    libnlopt-dev, libnlopt-cxx-dev, librapidcheck-dev, librdkafka-dev, libsimdjson-dev,
    libspdlog-dev, libtbb-dev, libtomlplusplus-dev, libxxhash-dev, libzstd-dev, nlohmann-json3-dev,
    prometheus-cpp-dev, libcurl4-openssl-dev | libcurl-dev, zlib1g-dev"
  [test]="kcat, prometheus"
)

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

# Puts a group ahead of whatever else the machine has. Not the distribution's: its compiler may be
# older than the one on the PATH.
use_environment() {
  local prefix
  install_group "$1"
  [[ $prefix != /usr ]] || return 0
  PATH=$prefix/bin:$PATH
  if [[ $1 == build ]]; then
    export CMAKE_PREFIX_PATH=$prefix PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    CXX=$prefix/bin/$(uname -m)-conda-linux-gnu-g++
    export CXX
  fi
}

# Fills in kcat and Prometheus if the machine lacks them.
use_test_tools() {
  local prefix
  type -P kcat promtool >/dev/null && return
  install_group test
  PATH=$PATH:$prefix/bin
}

# require PROGRAM WHAT: for a language that the machine must bring. Its own tools check its version.
require() {
  type -P "$1" >/dev/null || fail "this needs $2, and found no $1 on the PATH"
}

# Puts one of pyproject.toml's dependency groups on the PATH.
use_python_group() {
  local prefix=$PWD/.env/python-$1
  if ! cmp -s pyproject.toml "$prefix/installed.toml"; then
    echo "Installing the Python $1 packages in .env/python-$1" >&2
    require "python$(<.python-version)" "Python $(<.python-version)"
    "python$(<.python-version)" -m venv --clear "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check --group "$1" >&2
    cp pyproject.toml "$prefix/installed.toml"
  fi
  PATH=$prefix/bin:$PATH
}

# Puts package.json's tools on the PATH.
use_node_packages() {
  local prefix=$PWD/.env/node
  if ! cmp -s package.json "$prefix/installed.json"; then
    require npm "Node.js 26"
    mkdir -p "$prefix"
    cp package.json "$prefix"
    npm install --prefix "$prefix" --engine-strict --no-audit --no-fund --loglevel=error >&2
    cp package.json "$prefix/installed.json"
  fi
  PATH=$prefix/node_modules/.bin:$PATH
}

# configure PRESET
configure() {
  use_environment build
  require cmake "CMake 4.4"
  cmake --preset "$1" --log-level=WARNING >/dev/null
}

# build PRESET TARGET...
build() {
  configure "$1"
  cmake --build --preset "$1" --target "${@:2}" >&2
}
