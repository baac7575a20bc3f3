// All that a run of PPO needs to go on.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "training/curve.h"

namespace passgym::training {

struct Checkpoint {
  int round = 0;  // Those that are done.
  // From Learner::Save.
  std::string actor;
  std::string critic;
  std::string best_actor;
  std::vector<CurveRow> curve;

  // On validation programs. The curve is not empty.
  double BestGain() const;

  // Both throw InputError.
  static Checkpoint Read(const std::filesystem::path& path);
  void Write(const std::filesystem::path& path) const;
};

}  // namespace passgym::training
