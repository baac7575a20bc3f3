// Policies that are written out, so that a test knows what they will choose.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/policy.h"
#include "tests/support/namespaces.h"

namespace passgym::test {

// The recipe of these steps: passes, or the names of built-in actions.
plan::Plan Steps(const std::vector<std::string>& steps,
                 const std::vector<std::string>& options = {});

std::shared_ptr<Policy> RankingPolicy(const std::vector<plan::Plan>& modules,
                                      const std::vector<plan::Plan>& functions = {},
                                      const std::string& objective = "size");

// Predicts the same at every site: for each of these choices, a mean gain and an upside.
struct FixedGain {
  std::string choice;
  float mean;
  float upside = 0;
};
std::shared_ptr<Policy> PredictingPolicy(const std::vector<FixedGain>& gains,
                                         std::string_view start = "");

// Takes the first of its actions that is not masked.
std::shared_ptr<Policy> SteppingPolicy(const std::vector<std::string>& actions, int horizon);

}  // namespace passgym::test
