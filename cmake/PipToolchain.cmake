# Under pip, builds with the toolchain of ./run, unless the user has chosen a compiler.
if(SKBUILD AND NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  execute_process(
    COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/toolchain.sh --no-apt
    OUTPUT_VARIABLE toolchain OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(CMAKE_C_COMPILER ${toolchain}/bin/clang CACHE FILEPATH "")
  set(CMAKE_CXX_COMPILER ${toolchain}/bin/clang++ CACHE FILEPATH "")
  set(CMAKE_PREFIX_PATH ${toolchain} ${CMAKE_PREFIX_PATH} CACHE PATH "" FORCE)
endif()
