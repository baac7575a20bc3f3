#include "search/strategy.h"

#include <array>

#include "search/hill_climbing.h"
#include "search/random_search.h"

namespace passgym {
namespace {

template <typename Kind>
std::unique_ptr<Strategy> Make() {
  return std::make_unique<Kind>();
}

constexpr auto kStrategies = std::to_array<StrategyEntry>({
    {"hill-climbing", Make<HillClimbing>},
    {"random", Make<RandomSearch>},
});

}  // namespace

std::span<const StrategyEntry> Strategies() { return kStrategies; }

}  // namespace passgym
