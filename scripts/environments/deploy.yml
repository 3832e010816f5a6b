# What checks docker-compose.yml, in CI.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - docker-compose=5
