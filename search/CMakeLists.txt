passgym_library(passgym_search
  SOURCES apply.cc cost_model.cc edits.cc evaluator.cc function_pricer.cc job.cc
          logbook.cc population.cc prune.cc reduce.cc report.cc strategy.cc suggest.cc trace.cc tune.cc
          workshop.cc
          policies.cc policy_file.cc policy/cook.cc policy/features.cc policy/follow.cc policy/rollout.cc
          per_function/blueprint.cc per_function/call_graph.cc per_function/credit.cc
          per_function/function_moves.cc per_function/ideas.cc per_function/module_moves.cc
          per_function/size_options.cc
          strategies/annealing.cc strategies/beam.cc strategies/genetic.cc strategies/greedy.cc
          strategies/hill_climbing.cc strategies/knob_board.cc strategies/knob_search.cc
          strategies/mcts.cc strategies/per_function.cc strategies/random_search.cc
          strategies/surrogate.cc
  PUBLIC passgym_env passgym_models passgym_stores)

passgym_library(passgym_cluster
  SOURCES cluster/cluster.cc cluster/parcel.cc cluster/tune_task.cc
  PUBLIC passgym_search)

passgym_library(passgym_comparing
  SOURCES comparing/claims.cc comparing/comparison.cc comparing/conditions.cc comparing/page.cc
          comparing/record.cc comparing/result_files.cc comparing/runner.cc comparing/store.cc
          comparing/table.cc comparing/trust.cc comparing/validate.cc
  PUBLIC passgym_cluster passgym_report)
