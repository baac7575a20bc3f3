add_executable(passgym-bench
  measuring.cc memory.cc scale.cc search_speed.cc speed.cc suggest_speed.cc workers.cc workload.cc
  commands/main.cc commands/scale_commands.cc commands/search_command.cc commands/speed_command.cc
  commands/suggest_command.cc commands/workers_command.cc)
target_link_libraries(passgym-bench PRIVATE passgym_command_line passgym_comparing)
add_dependencies(passgym passgym-bench passgym-floor)

add_executable(passgym-floor floor_main.cc)
target_link_libraries(passgym-floor PRIVATE passgym_compiler nlohmann_json::nlohmann_json)

add_subdirectory(campaign)
