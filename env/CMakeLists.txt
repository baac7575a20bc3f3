passgym_library(passgym_env
  SOURCES actions.cc baseline_stages.cc contract.cc curated_passes.cc environment.cc
          knobs.cc objective.cc observation.cc problem.cc test_bed.cc
          step_forecast.cc vector_environment.cc
  PUBLIC passgym_client passgym_datasets)
