// The plans that an agent or a policy made, one for each program, as results that can be compared
// and validated.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/comparing/results.h"
#include "search/job.h"

namespace passgym::search {

struct Attempt {
  std::string program;
  plan::Plan plan;
  int compiles = 0;
  double seconds = 0;
  std::string error;     // Why there is no plan.
  std::string left_out;  // The choices that broke the contract, which the plan no longer has.
};

// The policy's first choice, with nothing tried.
Attempt AttemptOf(const models::Policy& policy, JobOptions options, const std::string& program);

// Replays each plan as `apply` would, but mends none. With `falls_back`, one that fails or loses
// gives way to the baseline.
Results ScoreAttempts(const std::string& name, const std::vector<Attempt>& attempts,
                      const JobOptions& options, int64_t seed, bool falls_back);

// The figures for all programs and for each project, and the programs that grew, failed or had
// choices left out.
std::string EvaluationJson(const Results& results);
std::string EvaluationText(const Results& results);

}  // namespace passgym::search
