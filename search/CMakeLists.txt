passgym_library(passgym_search
  SOURCES evaluator.cc hill_climbing.cc job.cc openings.cc prune.cc random_search.cc report.cc strategy.cc
          tune.cc
  PUBLIC passgym_env
  PRIVATE nlohmann_json::nlohmann_json)
