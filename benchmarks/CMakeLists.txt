passgym_library(passgym_benchmarks
  SOURCES speed.cc workers.cc
  PUBLIC passgym_env
  PRIVATE nlohmann_json::nlohmann_json)

add_executable(passgym-floor floor_main.cc)
target_link_libraries(passgym-floor PRIVATE passgym_compiler nlohmann_json::nlohmann_json)
