passgym_library(passgym_benchmarks
  SOURCES measuring.cc memory.cc scale.cc search_speed.cc speed.cc suggest_speed.cc workers.cc
          workload.cc
          strategies/claims.cc strategies/comparison.cc strategies/conditions.cc strategies/page.cc
          strategies/record.cc strategies/result_files.cc strategies/runner.cc strategies/store.cc
          strategies/table.cc strategies/trust.cc strategies/validate.cc
  PUBLIC passgym_cluster passgym_records)

add_executable(passgym-floor floor_main.cc)
target_link_libraries(passgym-floor PRIVATE passgym_compiler nlohmann_json::nlohmann_json)

add_subdirectory(campaign)
