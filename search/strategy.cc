#include "search/strategy.h"

#include <array>

#include "base/text.h"
#include "search/strategies/annealing.h"
#include "search/strategies/beam.h"
#include "search/strategies/genetic.h"
#include "search/strategies/greedy.h"
#include "search/strategies/hill_climbing.h"
#include "search/strategies/knob_search.h"
#include "search/strategies/mcts.h"
#include "search/strategies/per_function.h"
#include "search/strategies/random_search.h"
#include "search/strategies/surrogate.h"

namespace passgym::search {
namespace {

template <typename Kind>
std::unique_ptr<Strategy> Make() {
  return std::make_unique<Kind>();
}

constexpr auto kStrategies = std::to_array<StrategyEntry>({
    {"hill-climbing", Make<HillClimbing>},
    {"random", Make<RandomSearch>},
    {"knobs", Make<KnobSearch>},
    {"greedy", Make<Greedy>},
    {"beam", Make<Beam>},
    {"annealing", Make<Annealing>},
    {"genetic", Make<Genetic>},
    {"mcts", Make<Mcts>},
    {"surrogate", Make<Surrogate>},
    {"per-function", Make<PerFunctionSearch>},
});

}  // namespace

std::span<const StrategyEntry> Strategies() { return kStrategies; }

const StrategyEntry& FindStrategy(std::string_view name) {
  return base::FindByName(kStrategies, name, "strategy");
}

std::string_view DefaultStrategy(plan::Goal goal) {
  return goal == plan::Goal::kSize ? "per-function" : "knobs";
}

}  // namespace passgym::search
