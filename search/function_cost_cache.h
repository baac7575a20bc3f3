// Prices states function by function. A function that an earlier batch has seen is not compiled
// again. As a batch cannot see its own prices, they do not depend on how workers take turns.
#pragma once

#include <mutex>
#include <unordered_map>

#include "env/objective.h"

namespace passgym::search {

class FunctionCostCache {
 public:
  explicit FunctionCostCache(const env::Objective& objective) : objective_(objective) {}

  // `unseen` has the session's functions. Threads may call it together. Throws CompilerFailure.
  service::FunctionCosts Price(service::Session& session, service::FunctionList unseen);

  // As if Price had given these costs, under these LLVM options.
  void Add(const std::vector<std::string>& options, const service::FunctionList& functions,
           const service::FunctionCosts& costs);

  void EndBatch();

 private:
  using Prices = std::unordered_map<base::Digest, double, base::Digest::Hash>;

  const env::Objective& objective_;
  std::mutex mutex_;
  Prices known_;
  Prices fresh_;
};

}  // namespace passgym::search
