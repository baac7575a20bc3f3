// Trains a policy. The same call goes on from what the work folder holds.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "training/training.h"

namespace passgym::training {

struct Algorithm {
  std::string_view name;
  // Writes the policy and its curves.
  std::vector<Score> (*train)(Training& training);
};

std::span<const Algorithm> Algorithms();

struct TrainReport {
  size_t training_programs = 0;
  size_t validation_programs = 0;
  std::vector<Score> scores;
  std::filesystem::path work;
};

// Throws InputError before any long work, if the options are at fault.
TrainReport Train(const TrainOptions& options);

}  // namespace passgym::training
