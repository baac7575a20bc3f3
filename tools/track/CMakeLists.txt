add_executable(passgym-track
  constants.cc git.cc header.cc matrix.cc names.cc product.cc record.cc salvage.cc timing.cc
  wrapped_header.cc wrappers.cc
  build.cc check.cc diff.cc history.cc metrics.cc opcodes.cc overview.cc report.cc
  requirements.cc rivals.cc store.cc
  store_saving.cc survey.cc main.cc)
target_link_libraries(passgym-track PRIVATE passgym_command_line passgym_report)
add_dependencies(passgym passgym-track)
