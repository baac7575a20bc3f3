# The plugin links it, so it is built without sanitizers.
passgym_library(passgym_text SOURCES digest.cc text.cc)
target_compile_options(passgym_text PRIVATE -fno-sanitize=all)
target_include_directories(passgym_text SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

passgym_library(passgym_base
  SOURCES cores.cc files.cc parallel.cc per_process.cc process.cc timing_lock.cc
  PUBLIC passgym_text)
if(indicators_FOUND)
  target_sources(passgym_base PRIVATE progress_bar.cc)
  target_link_libraries(passgym_base PRIVATE indicators::indicators)
else()
  target_sources(passgym_base PRIVATE no_progress_bar.cc)
endif()

passgym_library(passgym_stores
  SOURCES answer_store.cc database.cc toml_field.cc
  PUBLIC passgym_base nlohmann_json::nlohmann_json
  PRIVATE SQLiteCpp tomlplusplus::tomlplusplus)
passgym_apart(toml_field.cc)
