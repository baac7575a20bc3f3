passgym_library(passgym_datasets
  SOURCES dataset.cc kernels/branchy.cc kernels/c_syntax.cc kernels/convolution.cc
          kernels/elementwise.cc kernels/exo.cc kernels/hashing.cc kernels/histogram.cc
          kernels/kernel.cc kernels/matmul.cc kernels/parser.cc kernels/reduction.cc
          kernels/sorting.cc kernels/sparse.cc kernels/stencil.cc kernels/structs.cc
          kernels/transpose.cc kernels/writer.cc
  PUBLIC passgym_api)
