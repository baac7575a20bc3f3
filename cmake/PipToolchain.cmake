# Under pip, builds with the toolchain of ./run, unless the user has chosen a compiler. CXX cannot
# tell, since scikit-build-core sets it to the one that built Python.
if(SKBUILD AND NOT DEFINED CMAKE_CXX_COMPILER)
  execute_process(
    COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/toolchain.sh --no-apt
    OUTPUT_VARIABLE toolchain OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(CMAKE_C_COMPILER ${toolchain}/bin/clang CACHE FILEPATH "")
  set(CMAKE_CXX_COMPILER ${toolchain}/bin/clang++ CACHE FILEPATH "")
  set(CMAKE_PREFIX_PATH ${toolchain} ${CMAKE_PREFIX_PATH} CACHE PATH "" FORCE)
endif()
