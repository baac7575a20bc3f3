# Built by `./run test`, not by default.
find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

passgym_plugin(faulty-plugin support/faulty_plugin.cc)

add_executable(passgym-tests
  base/support_test.cc
  datasets/csmith_test.cc datasets/dataset_test.cc datasets/kernel_harness.cc
  datasets/kernels_test.cc datasets/manifest_test.cc
  driver/gate_test.cc
  env/actions_test.cc env/environment_test.cc env/vector_environment_test.cc
  fuzz/readers.cc fuzz/readers_test.cc
  models/policy_file_test.cc models/prediction_test.cc
  plan/decisions_test.cc plan/judge_test.cc plan/lowering_test.cc
  search/checking_test.cc search/conformance_test.cc search/per_function_test.cc
  search/policy_test.cc search/predictor_test.cc search/speed_test.cc search/strategy_parts_test.cc search/tune_test.cc
  service/counts_test.cc service/cycles_test.cc service/failure_test.cc service/fingerprint_test.cc
  service/formula_test.cc service/function_passes_test.cc service/kernel_runner_test.cc
  service/loader_test.cc service/main_runner_test.cc service/passes_test.cc
  service/service_pool_test.cc service/state_test.cc service/stock_tools_test.cc
  service/timing_test.cc service/verifier_test.cc
  support/fixtures.cc support/policies.cc support/runnable.cc support/searches.cc support/tools.cc)
target_compile_definitions(passgym-tests PRIVATE
  PASSGYM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}"
  PASSGYM_TEST_DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(passgym-tests PRIVATE passgym_command_line passgym_compiler GTest::gmock_main)
add_dependencies(passgym-tests faulty-plugin passgym)
gtest_discover_tests(passgym-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# Apart, so that the other tests start without loading LibTorch.
if(PASSGYM_TRAIN)
  add_executable(passgym-training-tests EXCLUDE_FROM_ALL training/training_test.cc)
  target_link_libraries(passgym-training-tests PRIVATE passgym_training GTest::gmock_main)
  add_dependencies(passgym-tests passgym-training-tests)
  gtest_discover_tests(passgym-training-tests DISCOVERY_MODE PRE_TEST)
endif()

# Only the sanitize preset gives it coverage to go by.
add_executable(passgym-fuzz EXCLUDE_FROM_ALL fuzz/main.cc fuzz/readers.cc support/policies.cc)
target_link_libraries(passgym-fuzz PRIVATE passgym_command_line passgym_proto)
target_link_options(passgym-fuzz PRIVATE -fsanitize=fuzzer)
add_dependencies(passgym-fuzz passgym-plugin passgym-service)

# With the sanitize preset, `./run` builds this ahead of the toolchain's Python on PATH.
find_package(Python QUIET COMPONENTS Interpreter Development.Embed)
if(TARGET Python::Python)
  add_executable(sanitized-python EXCLUDE_FROM_ALL support/sanitized_python.cc)
  set_target_properties(sanitized-python PROPERTIES OUTPUT_NAME python3)
  add_custom_command(TARGET sanitized-python POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink python3 ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/python)
  target_compile_options(sanitized-python PRIVATE -idirafter/usr/include)
  # PyTorch finds its libraries through the interpreter's RPATH; a RUNPATH is not inherited.
  # ASan looks for the C++ library's `throw` at the start, before any extension has loaded it.
  target_link_options(sanitized-python PRIVATE LINKER:--disable-new-dtags LINKER:--no-as-needed)
  target_link_libraries(sanitized-python PRIVATE Python::Python)
endif()

set_target_properties(faulty-plugin passgym-tests PROPERTIES EXCLUDE_FROM_ALL ON)
