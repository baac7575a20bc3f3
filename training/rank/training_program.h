// One program to try recipes on. Its examples are the module, or else each function.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "search/evaluator.h"
#include "search/job.h"
#include "search/policy/cook.h"
#include "training/rank/examples.h"

namespace passgym {

struct Level {
  bool is_by_function = false;
  std::vector<Tweak> tweaks;  // What every function gets while modules are priced.
};

class TrainingProgram {
 public:
  // Throws InputError or CompilerFailure.
  TrainingProgram(const JobOptions& options, const std::vector<Action>& actions,
                  const Level& level);

  // They have no gains yet.
  std::vector<Example> Examples() const;

  // One compile, with a recipe for each example. A module's gain is over the baseline, and a
  // function's over the usual recipe.
  std::vector<double> Gains(std::span<const Recipe> recipes);

  // The recipe that a search starts from.
  Recipe Start() const;

  size_t size() const { return level_.is_by_function ? families_.size() : 1; }
  bool is_by_function() const { return level_.is_by_function; }
  const Evaluator& evaluator() const { return evaluator_; }
  Blueprint UsualBlueprint() const { return cook_.Prepare(usual_); }

 private:
  Job job_;
  const Level& level_;
  Evaluator evaluator_;
  Survey survey_;
  Cook cook_;
  Recipe usual_;
  FunctionCosts usual_costs_;
  std::map<std::string, Functions> families_;
};

}  // namespace passgym
