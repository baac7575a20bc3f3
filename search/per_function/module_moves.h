// Changes that are judged by the whole cost: LLVM's options, and module passes.
#pragma once

#include <string>
#include <vector>

#include "search/evaluator.h"
#include "search/per_function/call_graph.h"
#include "search/per_function/size_options.h"

namespace passgym {

class ModuleMoves {
 public:
  ModuleMoves(const Evaluator& evaluator, const CallGraph& graph, Rng& rng);

  // The options that help more often than not.
  const Change& usual() const { return usual_; }

  // What was drawn lately is less likely.
  Change Draw(const Blueprint& base);

  // For each kind of option that must come last, its settings.
  const std::vector<std::vector<Change>>& closing() const { return closing_; }

 private:
  struct Switch {
    size_t group;
    std::vector<std::string> options;
  };

  Change EditSteps(const Blueprint& base);

  Rng& rng_;
  std::vector<std::string> steps_;
  std::vector<Switch> switches_;
  std::vector<double> weights_;  // Of each switch, and last of editing steps.
  Change usual_;
  std::vector<std::vector<Change>> closing_;
};

}  // namespace passgym
