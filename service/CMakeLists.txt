set(version_definition PASSGYM_VERSION="${PROJECT_VERSION}")

passgym_library(passgym_support
  SOURCES support/digest.cc support/files.cc support/per_process.cc support/process.cc
          support/text.cc)
target_include_directories(passgym_support SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

passgym_library(passgym_api
  SOURCES api/failure.cc api/formula.cc api/kernel_call.cc api/pipeline.cc api/program.cc
  PUBLIC passgym_support)

set(generated_dir ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
protobuf_generate(
  PROTOS proto/service.proto proto/unit.proto
  APPEND_PATH PROTOC_OUT_DIR ${generated_dir} OUT_VAR generated_sources)
add_custom_target(passgym_proto_sources DEPENDS ${generated_sources})
passgym_library(passgym_proto
  SOURCES proto/wire.cc ${generated_sources}
  PUBLIC passgym_api protobuf::libprotobuf-lite)
add_dependencies(passgym_proto passgym_proto_sources)
target_include_directories(passgym_proto SYSTEM PUBLIC ${generated_dir})

passgym_library(passgym_client
  SOURCES client/clang.cc client/connection.cc client/installation.cc client/loader.cc
          client/service.cc client/session.cc client/stock_tools.cc client/unit.cc
  PUBLIC passgym_api
  PRIVATE passgym_proto ${CMAKE_DL_LIBS})
set_property(SOURCE client/installation.cc PROPERTY COMPILE_DEFINITIONS
             ${version_definition} PASSGYM_LLVM_MAJOR=${LLVM_VERSION_MAJOR})
set_property(SOURCE client/clang.cc PROPERTY COMPILE_DEFINITIONS
             PASSGYM_CLANG_PATH="${PASSGYM_CLANG_PATH}")

set(pass_sources passes/prepare.cc)
passgym_plugin(passgym-plugin passes/plugin.cc ${pass_sources})
target_compile_definitions(passgym-plugin PRIVATE ${version_definition})

passgym_library(passgym_compiler
  SOURCES compiler/codegen.cc compiler/counts.cc compiler/features.cc compiler/fingerprint.cc
          compiler/held_session.cc compiler/input.cc compiler/live_module.cc
          compiler/llvm_options.cc compiler/owned_module.cc compiler/snapshot.cc
          compiler/pass_runner.cc compiler/server.cc compiler/target.cc compiler/value_hasher.cc
          ${pass_sources}
  PUBLIC $<$<BOOL:${PASSGYM_MIMALLOC}>:mimalloc> passgym_proto llvm_headers LLVM)
set_property(SOURCE compiler/server.cc PROPERTY COMPILE_DEFINITIONS ${version_definition})

add_executable(passgym-service main.cc)
target_link_libraries(passgym-service PRIVATE passgym_compiler)

target_sources(passgym_compiler PRIVATE
  cycles/block_frequency.cc cycles/branch_odds.cc cycles/control_slice.cc cycles/estimate.cc
  cycles/fixed_places.cc cycles/function_cost.cc cycles/function_walk.cc cycles/guessed_sizes.cc
  cycles/known_values.cc cycles/machine_code.cc cycles/profile.cc cycles/throughput.cc
  cycles/trip_count.cc)
