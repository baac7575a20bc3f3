// Turns recipes into pipelines for one program.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "models/policy.h"
#include "search/evaluator.h"
#include "search/per_function/call_graph.h"

namespace passgym {

// The tweaks for each function.
using Menu = std::map<std::string, std::vector<Tweak>>;

class Cook {
 public:
  Cook(Problem& problem, const CallGraph& graph) : problem_(problem), graph_(graph) {}

  // Leaves out the options and attributes that do not suit the program or its flags, and tweaks
  // whose anchor is missing. Fast math, if it is allowed, comes first.
  Blueprint Prepare(const Recipe& module, const Menu& menu = {}) const;

  // For each of the largest functions in `left`, those that its tweaks go to: itself, and those
  // that are gone into it alone. A pipeline has no room to name every function of a huge module.
  std::map<std::string, Functions> Families(const FunctionCosts& left) const;

  // The gain of each function in `before`. It is 0 for those that are tied to one that came or
  // went.
  std::map<std::string, double> Gains(const FunctionCosts& before, const Appraisal& after) const;

 private:
  Problem& problem_;
  const CallGraph& graph_;
};

void Serve(const std::vector<Tweak>& tweaks, const Functions& family, Menu& menu);

// The places of the runs of function and loop passes of this name, from the last to the first.
std::vector<size_t> RunsOf(std::string_view name, const Blueprint& blueprint);

}  // namespace passgym
