# The plugin links it, so it is built without sanitizers.
passgym_library(passgym_plan SOURCES decisions.cc judge.cc safe_passes.cc PUBLIC passgym_text)
target_compile_options(passgym_plan PRIVATE -fno-sanitize=all)
