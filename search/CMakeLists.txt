passgym_library(passgym_search
  SOURCES apply.cc edits.cc evaluator.cc job.cc openings.cc prune.cc reduce.cc report.cc
          strategy.cc tune.cc workshop.cc
          strategies/hill_climbing.cc strategies/knob_search.cc strategies/random_search.cc
  PUBLIC passgym_env
  PRIVATE nlohmann_json::nlohmann_json)
