# The checkers of C++ and shell scripts. pyproject.toml and package.json name the others.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22=22.1 # Holds the built-in headers that clang-tidy reads.
  - clang-tools=22.1.0
  - shellcheck=0.11.0
