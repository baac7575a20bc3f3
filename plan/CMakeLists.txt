# The plugin links it, so it is built without sanitizers.
passgym_library(passgym_plan
  SOURCES baseline_stages.cc decision_table.cc decisions.cc harmless_passes.cc judge.cc
          llvm_options.cc lowering.cc own_steps.cc pass_runs.cc pipeline.cc plan.cc plan_json.cc
          predict_request.cc safe_passes.cc site.cc suits.cc
  PUBLIC passgym_text nlohmann_json::nlohmann_json)
target_compile_options(passgym_plan PRIVATE -fno-sanitize=all)
passgym_apart(decision_table.cc plan_json.cc)
