passgym_library(passgym_driver
  SOURCES clang_jobs.cc compiler_call.cc config.cc doctor.cc launcher.cc plan.cc settings.cc trial.cc
          project/appraiser.cc project/bench_search.cc project/build.cc project/config_file.cc
          project/figures.cc project/gate.cc project/members.cc project/mix.cc
          project/mix_search.cc project/own_best.cc project/project.cc project/report.cc
          project/shared_search.cc project/stopwatch.cc project/workplace.cc
  PUBLIC passgym_cluster passgym_records
  PRIVATE tomlplusplus::tomlplusplus)
passgym_apart(clang_jobs.cc compiler_call.cc config.cc launcher.cc plan.cc settings.cc trial.cc)

add_library(passgym-speller MODULE speller.cc)
set_target_properties(passgym-speller PROPERTIES PREFIX "")
target_link_libraries(passgym-speller PRIVATE passgym_driver)
