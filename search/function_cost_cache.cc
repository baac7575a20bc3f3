#include "search/function_cost_cache.h"

#include <algorithm>

#include "base/text.h"

namespace passgym::search {
namespace {

constexpr size_t kMostPrices = 1'000'000;

}  // namespace

service::FunctionCosts FunctionCostCache::Price(service::Session& session,
                                                service::FunctionList unseen) {
  service::FunctionCosts costs;
  const std::string options = base::Join(session.options(), " ");
  std::unique_lock lock(mutex_);
  std::erase_if(unseen, [&](const auto& function) {
    const auto price = known_.find(function.second.digest.Then(options));
    return price != known_.end() && costs.emplace(function.first, price->second).second;
  });
  if (unseen.empty()) return costs;
  lock.unlock();
  service::FunctionCosts more = objective_.function_costs(session, unseen);
  Add(session.options(), unseen, more);
  costs.merge(more);
  return costs;
}

void FunctionCostCache::Add(const std::vector<std::string>& options,
                            const service::FunctionList& functions,
                            const service::FunctionCosts& costs) {
  const std::string joined = base::Join(options, " ");
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, cost] : costs) {
    double& price = fresh_.try_emplace(functions.at(name).digest.Then(joined), cost).first->second;
    price = std::min(price, cost);
  }
}

void FunctionCostCache::EndBatch() {
  const std::scoped_lock lock(mutex_);
  if (known_.size() > kMostPrices) known_.clear();
  known_.merge(fresh_);
  fresh_.clear();
}

}  // namespace passgym::search
