# Run by `cmake --install`: copies the shared libraries that the `built` files need into
# `home`/lib/passgym, and has the `installed` files use those.
#
# The copies get names of their own. A process that has loaded the system's C++ library, as one with
# NumPy has, would otherwise take that for ours, although it is older.
cmake_policy(VERSION 3.25)
if(NOT patchelf)
  message(FATAL_ERROR "Installing passgym needs patchelf: install it, and configure again")
endif()

macro(run_patchelf)
  execute_process(COMMAND ${patchelf} ${ARGN} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
endmacro()

execute_process(COMMAND ldd ${built} OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\t]+ => [^\n]+ \\(0x" found "${found}")
foreach(line IN LISTS found)
  string(REGEX MATCH "(.+) => (.+) \\(0x" whole "${line}")
  set(path_of_${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
endforeach()

# The libraries of one that is copied join the queue.
file(MAKE_DIRECTORY ${home}/lib/passgym)
set(queue ${installed})
while(queue)
  list(POP_FRONT queue user)
  run_patchelf(--print-needed ${home}/${user})
  string(REGEX MATCHALL "[^\n]+" wanted "${printed}")
  list(FILTER wanted EXCLUDE REGEX "^(ld-linux.*|lib(c|dl|gcc_s|m|pthread|rt|util))\\.so")
  set(renamings "")
  foreach(name IN LISTS wanted)
    # A library is asked for by its name or, rarely, by its path.
    set(library ${name})
    if(DEFINED path_of_${name})
      set(library ${path_of_${name}})
    endif()
    file(REAL_PATH ${library} library)
    cmake_path(GET library FILENAME own)
    set(own passgym-${own})
    # A user's pass plugin may ask for LLVM by name, and must get the one that is loaded.
    if(name MATCHES "^libLLVM")
      set(own ${name})
    endif()
    list(APPEND renamings --replace-needed ${name} ${own})
    if(NOT lib/passgym/${own} IN_LIST installed)
      file(COPY_FILE ${library} ${home}/lib/passgym/${own})
      run_patchelf(--set-soname ${own} ${home}/lib/passgym/${own})
      list(APPEND installed lib/passgym/${own})
      list(APPEND queue lib/passgym/${own})
    endif()
  endforeach()
  if(renamings)
    run_patchelf(${renamings} ${home}/${user})
  endif()
  cmake_path(GET user PARENT_PATH parent)
  file(RELATIVE_PATH way /top/${parent} /top/lib/passgym)
  run_patchelf(--force-rpath --set-rpath $ORIGIN/${way} ${home}/${user})
endwhile()
