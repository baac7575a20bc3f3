# The corpus manifests become rows of a table in corpus/project.cc.
file(GLOB manifests CONFIGURE_DEPENDS corpus/projects/*.toml corpus/projects-v1/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manifests})
set(rows "")
foreach(manifest IN LISTS manifests)
  cmake_path(RELATIVE_PATH manifest BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/corpus OUTPUT_VARIABLE name)
  file(READ ${manifest} text)
  string(APPEND rows "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/corpus_projects.inc CONTENT "@rows@" @ONLY)

passgym_library(passgym_datasets
  SOURCES build_flags.cc clang_options.cc compile_commands.cc cross_gcc.cc csmith.cc dataset.cc
          import.cc long_task.cc
          manifest.cc manifest_flags.cc manifest_kernel.cc manifest_main.cc manifest_writer.cc
          modules.cc
          corpus/cache.cc corpus/corpus.cc corpus/project.cc corpus/settings.cc corpus/tarballs.cc
          kernels/branchy.cc kernels/c_syntax.cc kernels/convolution.cc kernels/elementwise.cc
          kernels/exo.cc kernels/hashing.cc kernels/histogram.cc kernels/kernel.cc
          kernels/matmul.cc kernels/parser.cc kernels/reduction.cc kernels/sorting.cc
          kernels/sparse.cc kernels/stencil.cc kernels/structs.cc kernels/transpose.cc
          kernels/writer.cc
  PUBLIC passgym_api
  PRIVATE passgym_client passgym_stores tomlplusplus::tomlplusplus)
passgym_apart(clang_options.cc cross_gcc.cc)
target_include_directories(passgym_datasets PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
