# passgym_library(NAME SOURCES file... [PUBLIC target...] [PRIVATE target...])
# A static library whose headers are included by their path from the project's root.
function(passgym_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# passgym_apart(file...)
# Keeps what the launcher uses out of unity builds, whose objects would bring in all else with them.
function(passgym_apart)
  set_property(SOURCE ${ARGN} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# passgym_plugin(NAME file...)
# An LLVM pass plugin. Stock `opt` loads it, so it is never built with sanitizers.
function(passgym_plugin name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE llvm_headers)
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endfunction()
