# Two layouts of the same files. A wheel has them inside the Python package; `cmake --install` has
# them under its prefix, with a library for other programs. Both carry their shared libraries.
include(CMakePackageConfigHelpers)
find_program(PASSGYM_PATCHELF patchelf)
if(SKBUILD AND NOT PASSGYM_PATCHELF)
  message(FATAL_ERROR "Installing passgym needs patchelf")
endif()
set(programs passgym passgym-bench passgym-cargo passgym-cc passgym-floor passgym-service
             passgym-shell passgym-split passgym-track passgym-wasm-ld)
if(POLICY CMP0177)
  cmake_policy(SET CMP0177 NEW)  # A destination may start with ".".
endif()

# passgym_install_programs(COMPONENT DIRECTORY [EXCLUDE_FROM_ALL])
function(passgym_install_programs component home)
  set(part COMPONENT ${component} ${ARGN})
  # CMake would leave in place a file that an earlier installation has patched.
  install(CODE "set(ENV{CMAKE_INSTALL_ALWAYS} 1)" ${part})
  install(TARGETS ${programs} DESTINATION ${home}/bin ${part})
  install(PROGRAMS $<TARGET_FILE:passgym-cc> DESTINATION ${home}/bin RENAME passgym-c++ ${part})
  install(TARGETS passgym-plugin passgym-speller DESTINATION ${home}/lib ${part})
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share DESTINATION ${home} ${part})
  if(PASSGYM_TRAIN)
    # LibTorch is too large to carry, and stays where the build found it.
    install(PROGRAMS $<TARGET_FILE:passgym-train> DESTINATION ${home}/bin ${part})
  endif()
endfunction()

# passgym_bundle(COMPONENT DIRECTORY TARGET FOLDER [EXCLUDE_FROM_ALL])
# For the programs, and for TARGET, which is in FOLDER below the DIRECTORY.
function(passgym_bundle component home target folder)
  set(built ${programs} passgym-speller ${target})
  list(TRANSFORM built REPLACE ".+" "$<TARGET_FILE:\\0>")
  list(TRANSFORM programs PREPEND bin/)
  install(CODE "
    set(patchelf [[${PASSGYM_PATCHELF}]])
    set(built [[${built}]])
    set(home \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${home}\")
    set(installed [[${programs};bin/passgym-c++;lib/passgym-speller.so;${folder}/$<TARGET_FILE_NAME:${target}>]])
    include([[${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake]])" COMPONENT ${component} ${ARGN})
endfunction()

passgym_install_programs(library .)
install(TARGETS passgym_embed EXPORT passgym DESTINATION lib COMPONENT library)
install(DIRECTORY cli/library/passgym DESTINATION include COMPONENT library)
install(EXPORT passgym NAMESPACE passgym:: FILE passgymConfig.cmake DESTINATION lib/cmake/passgym
        COMPONENT library)
write_basic_package_version_file(passgymConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/passgymConfigVersion.cmake DESTINATION lib/cmake/passgym
        COMPONENT library)
passgym_bundle(library . passgym_embed lib)

if(PASSGYM_PYTHON)
  passgym_install_programs(wheel passgym EXCLUDE_FROM_ALL)
  install(TARGETS passgym_python DESTINATION passgym COMPONENT wheel EXCLUDE_FROM_ALL)
  passgym_bundle(wheel passgym passgym_python . EXCLUDE_FROM_ALL)
  if(NOT SKBUILD)
    set(SKBUILD_SCRIPTS_DIR scripts)
  endif()
  foreach(name passgym passgym-cc passgym-c++)
    install(PROGRAMS python/start_program.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${name}
            COMPONENT wheel EXCLUDE_FROM_ALL)
  endforeach()
endif()
