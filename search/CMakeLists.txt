passgym_library(passgym_search
  SOURCES apply.cc edits.cc evaluator.cc hill_climbing.cc job.cc knob_search.cc openings.cc prune.cc
          random_search.cc reduce.cc report.cc strategy.cc tune.cc workshop.cc
  PUBLIC passgym_env
  PRIVATE nlohmann_json::nlohmann_json)
