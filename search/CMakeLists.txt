passgym_library(passgym_search
  SOURCES apply.cc conditions.cc credit.cc decision_log.cc evaluator.cc feature_extractor.cc
          flips.cc follow_policy.cc follow_predictor.cc
          function_cost_cache.cc function_moves.cc gain_model.cc hyperparameters.cc job.cc
          journal.cc link_changes.cc local_search.cc module_moves.cc parts.cc
          plan_file.cc policies.cc policy_file.cc population.cc
          portfolio_plans.cc program_evaluator.cc prune.cc reduce.cc report.cc rollout.cc
          strategy.cc suggest.cc trace.cc tune.cc
          strategies/annealing.cc strategies/beam.cc strategies/genetic.cc strategies/greedy.cc
          strategies/hill_climbing.cc strategies/knob_search.cc strategies/mcts.cc
          strategies/per_function.cc strategies/random_search.cc strategies/surrogate.cc
  PUBLIC passgym_env passgym_models passgym_report passgym_stores)
configure_file(search.toml ${PROJECT_BINARY_DIR}/share/passgym/search.toml COPYONLY)

passgym_library(passgym_cluster
  SOURCES cluster/cluster.cc cluster/parcel.cc cluster/tune_task.cc
  PUBLIC passgym_search)

passgym_library(passgym_comparing
  SOURCES comparing/claims.cc comparing/comparison.cc comparing/evaluation.cc
          comparing/leaderboard.cc comparing/page.cc comparing/record.cc
          comparing/result_files.cc comparing/runner.cc comparing/settings.cc comparing/store.cc
          comparing/table.cc comparing/trust.cc comparing/validate.cc
  PUBLIC passgym_cluster passgym_report)
