#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/rng.h"
#include "search/evaluator.h"

namespace passgym::search {

class Strategy {
 public:
  virtual ~Strategy() = default;

  // Evaluates plans until the evaluator is exhausted. All randomness comes from `rng`.
  virtual void Search(Evaluator& evaluator, base::Rng& rng) = 0;
};

struct StrategyEntry {
  std::string_view name;
  std::unique_ptr<Strategy> (*make)();
};

std::span<const StrategyEntry> Strategies();

// Throws InputError.
const StrategyEntry& FindStrategy(std::string_view name);

std::string_view DefaultStrategy(plan::Goal goal);

}  // namespace passgym::search
