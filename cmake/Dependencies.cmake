find_package(LLVM 22.1 REQUIRED CONFIG)
find_package(Protobuf REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(indicators REQUIRED)
find_package(Eigen3 REQUIRED CONFIG)
find_package(SQLiteCpp REQUIRED)
# SQLiteCpp links SQLite by an older name, of which every configure would warn.
set_property(TARGET SQLite::SQLite3 PROPERTY DEPRECATION "")
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_program(PASSGYM_CLANG_PATH NAMES clang clang-${LLVM_VERSION_MAJOR}
             HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

if(PASSGYM_TRAIN)
  find_package(Torch REQUIRED CONFIG)
endif()

# Pass plugins take only the headers, and find LLVM's symbols in the process that loads them.
add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
