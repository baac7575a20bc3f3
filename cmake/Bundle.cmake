# Run by `cmake --install`: copies the shared libraries that the `built` files need into
# `home`/lib/passgym, and has the `installed` files use those.
#
# The copies get names of their own. A process that has loaded the system's C++ library, as one with
# NumPy has, would otherwise take that for ours, although it is older.
if(NOT patchelf)
  message(FATAL_ERROR "Installing passgym needs patchelf: install it, and configure again")
endif()

cmake_policy(VERSION 3.25)
execute_process(COMMAND ldd ${built} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\t[^\n]* \\(0x" lines "${listing}")
list(FILTER lines EXCLUDE REGEX "(linux-vdso|ld-linux[^ ]*|lib(c|dl|gcc_s|m|pthread|rt|util))\\.so")

set(folder ${home}/lib/passgym)
file(MAKE_DIRECTORY ${folder})
set(renamings "")
foreach(line IN LISTS lines)
  # A library is asked for by its name or, rarely, by its path.
  string(REGEX MATCH "^\t(([^ ]+) => )?(.*) \\(0x$" whole "${line}")
  set(library ${CMAKE_MATCH_3})
  set(asked_for ${CMAKE_MATCH_2} ${library})
  list(GET asked_for 0 asked_for)
  file(REAL_PATH ${library} library)
  cmake_path(GET library FILENAME own)
  # A user's pass plugin may ask for LLVM by name, and must get the one that is loaded.
  if(asked_for MATCHES "^libLLVM")
    set(own ${asked_for})
  elseif(NOT asked_for IN_LIST renamings)
    set(own passgym-${own})
    list(APPEND renamings --replace-needed ${asked_for} ${own})
  else()
    continue()
  endif()
  if(lib/passgym/${own} IN_LIST installed)
    continue()
  endif()
  file(COPY_FILE ${library} ${folder}/${own})
  execute_process(COMMAND ${patchelf} --set-soname ${own} ${folder}/${own} COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND installed lib/passgym/${own})
endforeach()

foreach(name IN LISTS installed)
  cmake_path(GET name PARENT_PATH parent)
  file(RELATIVE_PATH way /top/${parent} /top/lib/passgym)
  execute_process(COMMAND ${patchelf} ${renamings} ${home}/${name} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${patchelf} --force-rpath --set-rpath $ORIGIN/${way} ${home}/${name}
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()
