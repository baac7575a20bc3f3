add_executable(passgym
  bench_command.cc info_commands.cc main.cc print_report.cc progress_bar.cc tune_command.cc
  interrupt.cc shared_options.cc strategies_command.cc)
target_link_libraries(passgym
  PRIVATE passgym_benchmarks CLI11::CLI11 indicators::indicators)
add_dependencies(passgym passgym-floor passgym-plugin passgym-service)
