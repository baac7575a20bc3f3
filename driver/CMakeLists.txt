passgym_library(passgym_driver
  SOURCES cargo.cc clang_jobs.cc compile.cc compile_flags.cc compiler_call.cc config.cc dependency_file.cc
          doctor.cc find_config.cc launcher.cc link_flags.cc named_compiler.cc plan_resolver.cc
          predict_flags.cc settings.cc stored_plan.cc trial.cc
          project/bench_search.cc project/build.cc project/build_outputs.cc project/built_size.cc
          project/command.cc project/common_plan.cc project/config_file.cc project/delivery.cc
          project/device_runner.cc project/figures.cc project/gate.cc project/link_members.cc
          project/make_compilers.cc
          project/member_jobs.cc project/members.cc project/own_best.cc project/prefix_programs.cc
          project/project.cc project/report.cc project/setting.cc project/shared_search.cc
          project/status.cc project/stopwatch.cc project/trial_tree.cc project/tuned_entries.cc
          project/tuned_on.cc project/workplace.cc
  PUBLIC passgym_cluster passgym_report
  PRIVATE tomlplusplus::tomlplusplus)
passgym_apart(cargo.cc clang_jobs.cc compile.cc compile_flags.cc compiler_call.cc config.cc dependency_file.cc
              find_config.cc launcher.cc link_flags.cc named_compiler.cc plan_resolver.cc
              predict_flags.cc settings.cc stored_plan.cc trial.cc)

add_executable(passgym-shell shell_main.cc)
target_link_libraries(passgym-shell PRIVATE passgym_base)

add_library(passgym-speller MODULE speller.cc)
set_target_properties(passgym-speller PROPERTIES PREFIX "")
target_link_libraries(passgym-speller PRIVATE passgym_driver)
