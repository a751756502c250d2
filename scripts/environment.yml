# What scripts/install-conda takes from conda-forge. MPI is absent on purpose: the site's own is used.
channels:
  - conda-forge
dependencies:
  - gxx=12
  - sysroot_linux-64=2.28 # The oldest C library that the program will run on.
  - cmake>=3.25
  - ninja
  - pkg-config
  - capnproto=1
  - clangdev=19
  - cli11=2
  - fmt=9
  - gmp
  - libevent=2.1
  - nlohmann_json=3
  - pugixml=1
  - rocksdb=9
  - tbb-devel
  - tomlplusplus=3
  - xxhash
  - z3-solver=4
