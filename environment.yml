# The toolchain that ./run creates.
name: passgym
channels:
  - conda-forge
dependencies:
  - python=3.12
  - llvmdev=22.1
  - llvm-tools=22.1
  - clang=22.1
  - clangxx=22.1
  - clang-tools=22.1
  - compiler-rt=22.1
  - lld=22.1
  - cmake
  - ninja
  - ccache
  - patchelf
  - zlib
  - zstd
  - libxml2-devel
  - libprotobuf
  - pybind11
  - cli11
  - nlohmann_json
  - tomlplusplus
  - indicators
  - eigen
  - sqlitecpp
  - xxhash
  - gtest
  - gmock
  - numpy
  - gymnasium>=1.1
  - pytorch=2.13.*=cpu*
  - pytest=9
  - pytest-xdist
  - ruff=0.16
  - mypy=1.20
