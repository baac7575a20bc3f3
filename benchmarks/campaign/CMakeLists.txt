add_executable(passgym-campaign
  executor.cc gcc_tests.cc group.cc main.cc rename_symbols.cc schedule.cc store.cc subjects.cc
  summary.cc targets.cc visit.cc workbench.cc)
target_link_libraries(passgym-campaign
  PRIVATE passgym_command_line passgym_plan passgym_report passgym_search)
# It is never installed, so it reads its programs from the source tree.
target_compile_definitions(passgym-campaign
  PRIVATE PASSGYM_CAMPAIGN_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(passgym-campaign passgym-plugin passgym-service)
