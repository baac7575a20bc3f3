include(CheckIncludeFileCXX)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED MODULE)  # Debian's has no file of its own for CMake.
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(indicators QUIET)  # Debian has none, and so shows no progress bars.
find_package(Eigen3 REQUIRED CONFIG)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
# SQLiteCpp links SQLite by an older name, of which every configure would warn.
set_property(TARGET SQLite::SQLite3 PROPERTY DEPRECATION "")
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
# Any other plain `clang` may be of another version.
find_program(PASSGYM_CLANG_PATH clang PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
find_program(PASSGYM_CLANG_PATH NAMES clang-${LLVM_VERSION_MAJOR} clang REQUIRED)

check_include_file_cxx(format PASSGYM_HAS_FORMAT)
if(NOT PASSGYM_HAS_FORMAT)
  find_package(fmt REQUIRED)
  include_directories(SYSTEM cmake/format)
  link_libraries($<BUILD_INTERFACE:fmt::fmt>)  # Users of the installed library need none.
  add_compile_options(-Wno-deprecated-declarations)  # That library warns of its own stable_sort.
endif()

if(PASSGYM_TRAIN)
  set(kineto_LIBRARY m)  # Stands in for its profiler, which we do not use and it would warn of.
  find_package(Torch CONFIG QUIET)
  if(SKBUILD AND NOT Torch_FOUND)
    message(FATAL_ERROR "PASSGYM_TRAIN needs LibTorch. Install micromamba, which brings it")
  elseif(NOT Torch_FOUND)
    message(STATUS "LibTorch was not found, so there will be no `passgym train`")
    set(PASSGYM_TRAIN OFF)
  endif()
endif()

# Pass plugins take only the headers, and find LLVM's symbols in the process that loads them.
add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
