passgym_library(passgym_benchmarks
  SOURCES measuring.cc memory.cc scale.cc search_speed.cc speed.cc workers.cc workload.cc
  PUBLIC passgym_search
  PRIVATE nlohmann_json::nlohmann_json)

add_executable(passgym-floor floor_main.cc)
target_link_libraries(passgym-floor PRIVATE passgym_compiler nlohmann_json::nlohmann_json)
