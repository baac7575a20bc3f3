passgym_library(passgym_env
  SOURCES action_sets.cc actions.cc call_graph.cc contract.cc environment.cc
          environment_base.cc faulty_sites.cc inline_environment.cc objective.cc observation.cc
          observe_plan.cc plan_actions.cc plan_environment.cc plan_episode.cc problem.cc rules.cc
          site_environment.cc site_features.cc site_walk.cc slice_pricer.cc space.cc
          step_forecast.cc step_queue.cc test_bed.cc vector_environment.cc
  PUBLIC passgym_client passgym_datasets)
