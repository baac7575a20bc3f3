passgym_library(passgym_search
  SOURCES apply.cc cost_model.cc edits.cc evaluator.cc function_pricer.cc job.cc
          logbook.cc population.cc prune.cc reduce.cc report.cc strategy.cc suggest.cc trace.cc tune.cc
          workshop.cc
          policy/attempts.cc policy/cook.cc policy/features.cc policy/follow.cc policy/rollout.cc
          per_function/blueprint.cc per_function/call_graph.cc per_function/credit.cc
          per_function/function_moves.cc per_function/ideas.cc per_function/module_moves.cc
          per_function/size_options.cc
          strategies/annealing.cc strategies/beam.cc strategies/genetic.cc strategies/greedy.cc
          strategies/hill_climbing.cc strategies/knob_board.cc strategies/knob_search.cc
          strategies/mcts.cc strategies/per_function.cc strategies/random_search.cc
          strategies/surrogate.cc
  PUBLIC passgym_env Eigen3::Eigen
  PRIVATE passgym_records)
