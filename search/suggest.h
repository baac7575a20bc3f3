// Asks a policy for a plan that beats the baseline on one program.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "models/policy.h"
#include "search/evaluator.h"
#include "search/job.h"

namespace passgym::search {

struct SuggestOptions {
  static constexpr int kDefaultTries = 8;

  JobOptions job;
  std::shared_ptr<const models::Policy> policy;
  int tries = kDefaultTries;
  uint64_t seed = 0;  // For the episodes that a stepping policy draws.
  std::function<void(const SearchProgress&)> on_progress;
  // As for Tune.
  std::function<void(const std::string&)> on_candidate;
  std::function<bool()> interrupted;
};

// The best of the tries and the baseline, settled as by Tune. With no tries it is the policy's top
// plan, unmeasured, unless an output is wanted: that takes one.
Report Suggest(const SuggestOptions& options);

}  // namespace passgym::search
