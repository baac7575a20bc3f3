passgym_library(passgym_datasets
  SOURCES csmith.cc dataset.cc manifest.cc manifest_flags.cc manifest_kernel.cc manifest_main.cc
          manifest_writer.cc toml_field.cc
          kernels/branchy.cc kernels/c_syntax.cc kernels/convolution.cc
          kernels/elementwise.cc kernels/exo.cc kernels/hashing.cc kernels/histogram.cc
          kernels/kernel.cc kernels/matmul.cc kernels/parser.cc kernels/reduction.cc
          kernels/sorting.cc kernels/sparse.cc kernels/stencil.cc kernels/structs.cc
          kernels/transpose.cc kernels/writer.cc
  PUBLIC passgym_api
  PRIVATE tomlplusplus::tomlplusplus)
