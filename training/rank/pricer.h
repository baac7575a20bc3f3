// Mines and prices recipes over many programs. What the store has is not compiled again.
#pragma once

#include <span>
#include <vector>

#include "training/rank/training_program.h"
#include "training/training.h"

namespace passgym {

class Pricer {
 public:
  Pricer(Training& training, Level level) : training_(training), level_(std::move(level)) {}

  // The recipe that searches start from, and then their distinct winners, the best first.
  std::vector<Recipe> Mine(std::span<const Subject> subjects);

  // A program whose baseline fails gives no example.
  std::vector<Example> Price(const std::string& stage, std::span<const Subject> subjects,
                             std::span<const Recipe> recipes);

  // "functions" or "modules".
  std::string Name() const { return level_.is_by_function ? "functions" : "modules"; }

 private:
  class Answers;

  Training& training_;
  Level level_;
};

}  // namespace passgym
