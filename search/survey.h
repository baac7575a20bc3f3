// What a ranking policy sees of a program: its counts before and after the baseline's passes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "env/call_graph.h"
#include "env/problem.h"
#include "models/features.h"

namespace passgym {

class Survey {
 public:
  // Runs the baseline's passes, but generates no code. Throws CompilerFailure.
  explicit Survey(Problem& problem);

  Features OfModule() const;

  // `family` has the function and those that are gone into it.
  Features OfFunction(const std::string& function, const Functions& family) const;

  // The functions that the baseline leaves, with their instructions.
  FunctionCosts Left() const;

  const CallGraph& graph() const { return graph_; }

 private:
  Survey(const Problem& problem, Session session);
  Features Describe(const Functions& before, const Functions& after) const;

  CallGraph graph_;
  FunctionCounts before_;
  FunctionCounts after_;
  Features context_;
};

}  // namespace passgym
