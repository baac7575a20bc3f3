// What an agent sees of a site in Plan-v0: values from 0 to 1.
#pragma once

#include <string>
#include <vector>

#include "env/problem.h"
#include "env/site_walk.h"

namespace passgym::env {

std::vector<std::string> SiteFeatureNames(const std::vector<std::string>& action_names);
size_t SiteFeatureCount(const Rules& rules);

// The code of the functions that the plan left when the episode came to the site.
struct CodeSummary {
  explicit CodeSummary(service::Session& whole);

  service::FunctionCounts functions;
  service::CodeCounts module;
  plan::Targets target;
};

// Empty if the objective is not bytes, or if the functions cannot be compiled apart.
service::FunctionSizes BaselineSizes(Problem& problem);

struct SiteState {
  const Stop& stop;
  size_t sites_left;
  double horizon_used;
  double saved_here;  // Of the baseline's cost.
  bool has_just_changed;
  const plan::Plan& plan;
  const service::FunctionSizes& baseline;
  const service::FunctionList& left;  // Now.
};

void AddSiteFeatures(const SiteState& state, const CodeSummary& code, const Rules& rules,
                     std::vector<float>& features);

}  // namespace passgym::env
