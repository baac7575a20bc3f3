# Precompiled headers, each built once and shared. Parsing the same headers is otherwise about
# two fifths of the time of a build and of clang-tidy.

# clang-tidy reads them, so `./run lint` builds this target.
add_custom_target(passgym_precompiled)

# passgym_precompile(NAME HEADER [LIBRARIES target...] FOR target...)
# Has the FOR targets start from HEADER, which needs the LIBRARIES' headers.
function(passgym_precompile name header)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LIBRARIES;FOR")
  if(CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  set(owner passgym_precompiled_${name})
  set(empty ${PROJECT_BINARY_DIR}/${owner}.cc)
  file(CONFIGURE OUTPUT ${empty} CONTENT "")
  passgym_library(${owner} SOURCES ${empty} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${owner} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_precompile_headers(${owner} PRIVATE ${PROJECT_SOURCE_DIR}/${header})
  # ccache may return a header that was compiled before its sources were last touched.
  target_compile_options(${owner} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  add_dependencies(passgym_precompiled ${owner})
  passgym_reuse(${name} ${arg_FOR})
endfunction()

# passgym_reuse(NAME target...)
function(passgym_reuse name)
  if(CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM passgym_precompiled_${name})
    # An executable has -fPIE, which a header compiled for libraries does not suit.
    target_compile_options(${target} PRIVATE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})
  endforeach()
endfunction()

passgym_precompile(standard cmake/precompiled/standard.h
                   FOR passgym_api passgym_client passgym_datasets passgym_env passgym_models
                       passgym_proto passgym_base passgym-shell passgym-wasm-ld)
passgym_precompile(llvm service/precompiled.h LIBRARIES llvm_headers
                   FOR passgym_compiler passgym_passes passgym-floor passgym-plugin passgym-split)
passgym_precompile(json cmake/precompiled/json.h LIBRARIES nlohmann_json::nlohmann_json
                   FOR passgym passgym-bench passgym_comparing passgym_command_line passgym_driver passgym-campaign
                       passgym_cluster passgym_pricing passgym_report passgym_stores passgym-track
                       passgym-cargo passgym-cc passgym-speller passgym_search)
if(PASSGYM_TRAIN)
  passgym_reuse(json passgym-train passgym_training)
endif()
if(PASSGYM_TESTS)
  find_package(GTest REQUIRED CONFIG)
  passgym_precompile(tests cmake/precompiled/tests.h LIBRARIES GTest::gmock FOR passgym-tests)
  # The tests spend their time in other code, and optimising them takes longer than running them.
  foreach(target passgym-tests passgym_precompiled_tests)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE -O0)
    endif()
  endforeach()
endif()
