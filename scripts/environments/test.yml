# The real tools that the system tests drive.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - kafkacat=1.7.1
  - prometheus=2.34
