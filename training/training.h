// What an algorithm has to work with, and what it gives back.
#pragma once

#include <string>
#include <vector>

#include "base/answer_store.h"
#include "models/policy.h"
#include "training/training_set.h"

namespace passgym::training {

struct Training {
  const TrainOptions& options;
  TrainingEffort effort;
  std::vector<plan::Action> actions;
  models::Policy policy;  // All but its body.
  std::filesystem::path work;
  TrainingSet programs;
  base::AnswerStore store;
  search::Cluster* cluster = nullptr;

  void Write(const std::filesystem::path& path, decltype(models::Policy::body) body) const;
};

// How a way of choosing did on the validation programs.
struct Score {
  std::string name;
  double gain = 0;  // The mean logarithm of a reference cost over the cost.
};

}  // namespace passgym::training
