// Fits one of a predictor's networks to the gains that searches have logged.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "training/curve.h"
#include "training/predict/examples.h"

namespace passgym::training {

struct GainFit {
  models::SiteRole role;
  int epochs = 0;
  uint64_t seed = 0;
  std::string device;
  std::shared_ptr<const models::Network> from;  // If given, it starts with these weights.
  bool sees_only_target = false;                // So that it learns one plan for each target.
  std::function<void(CurveRow)> on_epoch;
};

// With the hyperparameters of search.toml, and a network that predicts no gain.
models::Predictor::Part UntrainedPart(models::SiteRole role, plan::Choices choices);

// What a flip has to be predicted to gain. It falls with the error of a choice's mean gain.
double LeastGain(const GainTable& training, models::SiteRole role);

// `training` is not empty.
std::shared_ptr<const models::Network> FitGains(const GainTable& training,
                                                const GainTable& validation, const GainFit& fit);

}  // namespace passgym::training
