// Mines and prices plans over many programs. What the store has is not compiled again.
#pragma once

#include <span>
#include <vector>

#include "training/rank/training_program.h"
#include "training/training.h"

namespace passgym::training {

class PortfolioEvaluator {
 public:
  PortfolioEvaluator(Training& training, Level level)
      : training_(training), level_(std::move(level)) {}

  // The plan that searches start from, and then their distinct winners, the best first.
  std::vector<plan::Plan> Mine(std::span<const ListedProgram> listed);

  // A program whose baseline fails gives no example.
  std::vector<Example> Price(const std::string& stage, std::span<const ListedProgram> listed,
                             std::span<const plan::Plan> plans);

  // "functions" or "modules".
  std::string Name() const { return level_.is_by_function ? "functions" : "modules"; }

 private:
  class Answers;

  Training& training_;
  Level level_;
};

}  // namespace passgym::training
