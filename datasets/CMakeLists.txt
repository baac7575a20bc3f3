passgym_library(passgym_datasets
  SOURCES dataset.cc kernels/branchy.cc kernels/c_syntax.cc kernels/kernel.cc kernels/matmul.cc
          kernels/reduction.cc kernels/stencil.cc kernels/writer.cc
  PUBLIC passgym_api)
