// One program to try plans on. Its examples are the module, or else each function.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "search/job.h"
#include "search/program_evaluator.h"
#include "training/rank/examples.h"

namespace passgym::training {

struct Level {
  bool is_by_function = false;
  plan::Plan for_functions;  // What every function gets while modules are priced.
};

class TrainingProgram {
 public:
  // Throws InputError or CompilerFailure.
  TrainingProgram(const search::JobOptions& options, const std::vector<plan::Action>& actions,
                  const Level& level);

  // They have no gains yet.
  std::vector<Example> Examples() const;

  // One compile, with a plan for each example. A module's gain is over the baseline, and a
  // function's over the usual plan.
  std::vector<double> Gains(std::span<const plan::Plan> plans);

  // The plan that a search starts from.
  plan::Plan Start() const;

  // Each example's part of a plan for this program, in a form that fits any program.
  std::vector<plan::Plan> Split(const plan::Plan& whole) const;

  size_t size() const { return level_.is_by_function ? families_.size() : 1; }
  env::Problem& problem() { return job_.problem(); }
  const std::vector<plan::Action>& actions() const { return evaluator_.actions(); }

 private:
  search::Job job_;
  const Level& level_;
  search::ProgramEvaluator evaluator_;
  search::FeatureExtractor extractor_;
  plan::Plan usual_;
  search::Evaluation usual_costs_;  // Only by function.
  std::map<std::string, env::Functions> families_;
};

}  // namespace passgym::training
