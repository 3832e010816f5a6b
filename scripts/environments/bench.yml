# What builds the skillratings peer.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rust>=1.87
