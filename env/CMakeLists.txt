passgym_library(passgym_env
  SOURCES action_sets.cc actions.cc call_graph.cc contract.cc environment.cc
          objective.cc observation.cc problem.cc space.cc test_bed.cc
          step_forecast.cc vector_environment.cc
  PUBLIC passgym_client passgym_datasets)
