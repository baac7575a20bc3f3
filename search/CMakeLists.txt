passgym_library(passgym_search
  SOURCES apply.cc edits.cc evaluator.cc hill_climbing.cc job.cc knob_search.cc openings.cc prune.cc
          random_search.cc reduce.cc report.cc strategy.cc tune.cc workshop.cc
          per_function/blueprint.cc per_function/call_graph.cc per_function/credit.cc
          per_function/ideas.cc per_function/per_function.cc 
          per_function/function_moves.cc per_function/module_moves.cc per_function/size_options.cc
          function_pricer.cc
  PUBLIC passgym_env
  PRIVATE nlohmann_json::nlohmann_json)
