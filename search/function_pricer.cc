#include "search/function_pricer.h"

#include <algorithm>

#include "base/text.h"

namespace passgym {
namespace {

constexpr size_t kMostPrices = 1'000'000;

}  // namespace

FunctionCosts FunctionPricer::Price(Session& session) {
  FunctionCosts costs;
  if (objective_.function_costs == nullptr) return costs;
  const std::string options = Join(session.options(), " ");
  FunctionList unseen = ParseFunctions(session.Read(View::kFunctions));
  std::unique_lock lock(mutex_);
  std::erase_if(unseen, [&](const auto& function) {
    const auto price = known_.find(function.second.digest.Then(options));
    return price != known_.end() && costs.emplace(function.first, price->second).second;
  });
  if (unseen.empty()) return costs;
  lock.unlock();
  FunctionCosts more = objective_.function_costs(session, unseen);
  lock.lock();
  for (const auto& [name, cost] : more) {
    double& price = fresh_.try_emplace(unseen.at(name).digest.Then(options), cost).first->second;
    price = std::min(price, cost);
  }
  costs.merge(more);
  return costs;
}

void FunctionPricer::EndBatch() {
  const std::scoped_lock lock(mutex_);
  if (known_.size() > kMostPrices) known_.clear();
  known_.merge(fresh_);
  fresh_.clear();
}

}  // namespace passgym
