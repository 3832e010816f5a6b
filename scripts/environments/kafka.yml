# What ./dev kafka needs to fetch and run the broker.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - maven=3.9
  - openjdk=21
