# The checkers behind ./dev lint.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - biome=2.4.10
  - clang-22=22.1.5 # Holds the built-in headers that clang-tidy reads.
  - clang-tools=22.1.0
  - mypy=1.20.0
  - python=3.12
  - ruff=0.16.9
  - shellcheck=0.11.0
  - typescript=5.9.3
