add_executable(passgym
  bench_speed_command.cc dataset_command.cc doctor_command.cc main.cc print_report.cc tune_command.cc
  bench_scale_commands.cc bench_search_command.cc bench_workers_command.cc
  cli11.cc interrupt.cc shared_options.cc strategies_command.cc)
target_compile_definitions(passgym PRIVATE CLI11_COMPILE)
target_link_libraries(passgym
  PRIVATE passgym_benchmarks passgym_search CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(passgym passgym-floor passgym-plugin passgym-service passgym-split)
