passgym_library(passgym_command_line
  SOURCES entry.cc interrupt.cc launcher_options.cc shared_options.cc
  PUBLIC passgym_driver CLI11::CLI11 nlohmann_json::nlohmann_json)
passgym_apart(launcher_options.cc)
if(CLI11_VERSION VERSION_GREATER_EQUAL 2.3)
  target_sources(passgym_command_line PRIVATE cli11.cc)
  passgym_apart(cli11.cc)
  target_compile_definitions(passgym_command_line PUBLIC CLI11_COMPILE)
endif()

add_executable(passgym
  dataset_command.cc doctor_command.cc flags_command.cc main.cc print_report.cc project_command.cc
  strategies_command.cc tune_command.cc)
target_link_libraries(passgym PRIVATE passgym_command_line passgym_comparing)
add_dependencies(passgym passgym-plugin passgym-service passgym-shell passgym-split)

add_executable(passgym-cc launcher_main.cc)
target_link_libraries(passgym-cc PRIVATE passgym_command_line)
add_dependencies(passgym-cc passgym-plugin passgym-service passgym-speller passgym-wasm-ld)
add_custom_command(TARGET passgym-cc POST_BUILD COMMAND
  ${CMAKE_COMMAND} -E create_symlink passgym-cc $<TARGET_FILE_DIR:passgym-cc>/passgym-c++)

add_executable(passgym-cargo cargo_main.cc)
target_link_libraries(passgym-cargo PRIVATE passgym_driver)
add_dependencies(passgym passgym-cargo passgym-cc)

if(PASSGYM_TRAIN)
  add_executable(passgym-train train_main.cc)
  target_link_libraries(passgym-train PRIVATE passgym_command_line passgym_training)
endif()

add_subdirectory(library)
