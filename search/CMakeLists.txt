passgym_library(passgym_search
  SOURCES apply.cc edits.cc evaluator.cc job.cc openings.cc prune.cc reduce.cc report.cc
          strategy.cc tune.cc workshop.cc
          strategies/hill_climbing.cc strategies/knob_search.cc strategies/random_search.cc
          strategies/annealing.cc strategies/beam.cc strategies/genetic.cc strategies/greedy.cc
          strategies/mcts.cc strategies/surrogate.cc cost_model.cc logbook.cc population.cc
  PUBLIC passgym_env Eigen3::Eigen
  PRIVATE nlohmann_json::nlohmann_json)
