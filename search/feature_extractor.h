// What a ranking policy sees of a program: its counts before and after the baseline's passes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "env/call_graph.h"
#include "env/problem.h"
#include "models/features.h"

namespace passgym::search {

class FeatureExtractor {
 public:
  // Runs the baseline's passes, but generates no code. Throws CompilerFailure.
  explicit FeatureExtractor(env::Problem& problem);

  models::Features OfModule() const;

  // `family` has the function and those that are gone into it.
  models::Features OfFunction(const std::string& function, const env::Functions& family) const;

  // The functions that the baseline leaves, with their instructions.
  service::FunctionCosts Left() const;

  const env::CallGraph& graph() const { return graph_; }

 private:
  FeatureExtractor(const env::Problem& problem, service::Session session);
  models::Features Describe(const env::Functions& before, const env::Functions& after) const;

  env::CallGraph graph_;
  service::FunctionCounts before_;
  service::FunctionCounts after_;
  models::Features context_;
};

}  // namespace passgym::search
