// The search that a predictor learns from. It starts at the predictor's own plan, and logs the gain
// of single flips. Its questions and answers are JSON, to be stored, and to travel.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "models/policy.h"
#include "search/job.h"

namespace passgym::training {

// Choices go by their names, so that a log suits any predictor.
struct SiteLog {
  models::SiteRole role;
  std::string site;
  std::vector<std::string> held;
  std::map<std::string, double> gains;  // Of flipping each, in the objective's unit.

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(SiteLog, role, site, held, gains)
};

struct SearchLog {
  std::string program;
  double baseline = 0;
  double cost = 0;  // Of the plan that it started from. 0 if that was refused.
  std::vector<SiteLog> sites;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(SearchLog, program, baseline, cost, sites)
};

nlohmann::json FeaturesQuestion();
nlohmann::json SearchQuestion(const models::Policy& policy, int budget, uint64_t seed);
// The answer is the cost of the policy's plan over the baseline's, and 1 if the plan is refused.
nlohmann::json RatioQuestion(const models::Policy& policy);

// An answer for each. Throws InputError or CompilerFailure.
nlohmann::json AskTeacher(const search::JobOptions& options, const nlohmann::json& questions);

}  // namespace passgym::training
