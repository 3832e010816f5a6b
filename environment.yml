# The compiler and libraries that releases and benchmarks use. ./dev installs this in .env/build.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=16
  - sysroot_linux-64=2.28 # The oldest glibc that the packaged program runs on.
  - ccache=4.14
  - cmake=4.4
  - mold=2.40
  - ninja=1.13
  - patchelf=0.19
  - pkg-config=0.29
  - python=3.15

  - cli11=2.7.2
  - cpp-httplib=0.43.2
  - fmt=12.1.0 # The newest that spdlog is built for.
  - libboost-headers=1.91.0
  - libhwy=1.4.0
  - libiconv=1.18
  - libjemalloc=5.3.1
  - librdkafka=2.14.1
  - nlohmann_json=3.12.0
  - nlopt=2.11.0
  - prometheus-cpp=1.3.0
  - simdjson=4.6.11
  - spdlog=1.17.0
  - tbb-devel=2023.1.0
  - tomlplusplus=3.3.0
  - xxhash=0.8.3
  - zlib=1.3.2
  - zstd=1.5.7

  - benchmark=1.9.5
  - gmock=1.17.0
  - gtest=1.17.0 # The newest that rapidcheck is built for.
  - rapidcheck=2023.4.13
