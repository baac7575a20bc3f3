set(version_definition PASSGYM_VERSION="${PROJECT_VERSION}")

passgym_library(passgym_api
  SOURCES api/failure.cc api/formula.cc api/function_list.cc api/kernel_call.cc api/profile.cc
          api/program.cc api/timing.cc
  PUBLIC passgym_plan passgym_base)

set(generated_dir ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
protobuf_generate(
  PROTOS proto/call.proto proto/listing.proto proto/service.proto proto/unit.proto
  APPEND_PATH PROTOC_OUT_DIR ${generated_dir} OUT_VAR generated_sources)
set_property(SOURCE ${generated_sources} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_target(passgym_proto_sources DEPENDS ${generated_sources})
add_dependencies(passgym_proto_sources passgym_policy_sources)
passgym_library(passgym_proto
  SOURCES proto/calls.cc proto/listings.cc proto/wire.cc
          ${generated_sources}
  PUBLIC passgym_api protobuf::libprotobuf-lite)
add_dependencies(passgym_proto passgym_proto_sources)
target_include_directories(passgym_proto SYSTEM PUBLIC ${generated_dir})

passgym_library(passgym_client
  SOURCES client/agenda.cc client/clang.cc client/connection.cc client/installation.cc
          client/kernel_runner.cc client/linker.cc client/list_object.cc client/lld.cc
          client/loader.cc client/lto.cc client/main_runner.cc client/runner.cc client/service.cc
          client/service_pool.cc client/session.cc client/stock_tools.cc client/text_difference.cc
          client/unit.cc
  PUBLIC passgym_api
  PRIVATE passgym_proto ${CMAKE_DL_LIBS})
passgym_apart(client/lld.cc)
set_property(SOURCE client/installation.cc PROPERTY COMPILE_DEFINITIONS
             ${version_definition} PASSGYM_LLVM_MAJOR=${LLVM_VERSION_MAJOR})
set_property(SOURCE client/clang.cc PROPERTY COMPILE_DEFINITIONS
             PASSGYM_CLANG_PATH="${PASSGYM_CLANG_PATH}")

# Built once for the plugin and the service, and so without sanitizers, like the plugin.
add_library(passgym_passes OBJECT
  passes/apart.cc passes/attribute.cc passes/back_end_hints.cc passes/context.cc
  passes/fast_math.cc passes/inline_advisor.cc passes/inline_hints.cc passes/loop_hints.cc
  passes/linked_calls.cc passes/marked_loops.cc passes/pass_gate.cc
  passes/pass_setup.cc passes/prepare.cc passes/profile.cc passes/reach.cc
  passes/registry.cc passes/sanitize.cc passes/specialize.cc
  passes/registers/colouring.cc passes/registers/reassign.cc passes/registers/short_forms.cc
  passes/contract/back_end.cc passes/contract/back_end_faults.cc
  passes/contract/back_end_calls.cc passes/contract/excess_precision.cc
  passes/contract/helpers.cc passes/contract/preemption.cc passes/contract/conform.cc passes/contract/constant_flow.cc
  passes/contract/floats.cc passes/contract/functions.cc passes/contract/guarded_passes.cc
  passes/contract/library_calls.cc passes/contract/near_jumps.cc passes/contract/object_sizes.cc
  passes/contract/loop_nests.cc passes/contract/merge_functions.cc
  passes/contract/private_copies.cc passes/contract/protect.cc passes/contract/reference.cc
  passes/contract/reference_jumps.cc
  passes/contract/required_inlining.cc passes/contract/tail_calls.cc passes/contract/traits_of.cc
  passes/instruction_bytes.cc passes/rebase.cc passes/layout/block_order.cc
  passes/layout/branch_forms.cc passes/layout/relays.cc passes/layout/shorten_branches.cc
  passes/outliner/expression_order.cc passes/outliner/ir_costs.cc passes/outliner/ir_outliner.cc
  passes/outliner/outline_pass.cc
  passes/features/body_counts.cc passes/features/general_counts.cc passes/features/liveness.cc
  passes/features/recorder.cc)
target_include_directories(passgym_passes PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(passgym_passes PRIVATE llvm_headers)
target_compile_options(passgym_passes PRIVATE -fno-sanitize=all)
passgym_plugin(passgym-plugin passes/plugin.cc passes/link_time.cc passes/plan_file.cc
               passes/predicted_compile.cc passes/replace_module.cc
               passes/outliner/outliner.cc passes/outliner/outliner_target.cc
               passes/outliner/repeats.cc passes/contract/guarded_compile.cc $<TARGET_OBJECTS:passgym_passes>)
target_link_libraries(passgym-plugin PRIVATE passgym_predictor)
target_compile_definitions(passgym-plugin PRIVATE ${version_definition})
# A distribution's clang has loaded its own C++ library, which may be older than ours.
target_link_options(passgym-plugin PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)

passgym_library(passgym_compiler
  SOURCES compiler/change_verifier.cc compiler/codegen.cc compiler/counter.cc
          compiler/counts.cc compiler/fingerprint.cc
          compiler/function_sizes.cc compiler/held_session.cc compiler/input.cc
          compiler/list_functions.cc compiler/live_module.cc compiler/llvm_options.cc
          compiler/owned_module.cc compiler/pass_runner.cc
          compiler/preconditions.cc
          compiler/snapshot.cc compiler/target.cc compiler/tracked_body.cc compiler/value_hasher.cc
          compiler/graph.cc compiler/tokens.cc compiler/inliner_run.cc
          compiler/inlining_features.cc compiler/ir2vec.cc compiler/remarks.cc compiler/slice.cc
          cycles/analyser.cc cycles/block_frequency.cc cycles/branch_odds.cc cycles/control_slice.cc
          cycles/estimate.cc cycles/fixed_places.cc cycles/function_cost.cc cycles/function_walk.cc
          cycles/guessed_sizes.cc cycles/known_values.cc cycles/machine_code.cc cycles/profile.cc
          cycles/throughput.cc cycles/trip_count.cc
          listing/block_figures.cc listing/disassembler.cc listing/list_object.cc
          listing/linked_functions.cc listing/object_functions.cc
          runner/call_data.cc runner/caller.cc runner/comparison.cc runner/disposable.cc
          runner/kernel_bench.cc runner/loaded_code.cc runner/stopwatch.cc runner/trials.cc
          server/benches.cc server/server.cc
          $<TARGET_OBJECTS:passgym_passes>
  PUBLIC passgym_proto passgym_predictor llvm_headers LLVM)
set_property(SOURCE server/server.cc PROPERTY COMPILE_DEFINITIONS ${version_definition})

add_executable(passgym-service main.cc)
target_link_libraries(passgym-service PRIVATE passgym_compiler)

add_executable(passgym-wasm-ld wasm_ld_main.cc)
target_link_libraries(passgym-wasm-ld PRIVATE passgym_client)

add_executable(passgym-split split_main.cc)
target_link_libraries(passgym-split PRIVATE llvm_headers LLVM)
