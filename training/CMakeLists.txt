# What a cluster's nodes need, which is no LibTorch.
passgym_library(passgym_pricing
  SOURCES predict/teacher.cc rank/mining.cc rank/questions.cc rank/training_program.cc
  PUBLIC passgym_cluster)

if(NOT PASSGYM_TRAIN)
  return()
endif()

# Apart, so that one file alone parses LibTorch's headers.
passgym_library(passgym_learner SOURCES learner.cc PUBLIC passgym_search PRIVATE torch)

passgym_library(passgym_training
  SOURCES curve.cc training_set.cc train.cc
          ppo/advantages.cc ppo/checkpoint.cc ppo/episodes.cc ppo/ppo.cc ppo/warm_start.cc
          predict/examples.cc predict/fit.cc predict/predict.cc
          rank/examples.cc rank/fit.cc rank/portfolio_evaluator.cc rank/rank.cc rank/rivals.cc
  PUBLIC passgym_learner passgym_pricing passgym_report)
