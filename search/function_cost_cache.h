// Prices states function by function. A function that an earlier batch has seen is not compiled
// again. As a batch cannot see its own prices, they do not depend on how workers take turns.
#pragma once

#include <mutex>
#include <unordered_map>

#include "env/objective.h"

namespace passgym {

class FunctionCostCache {
 public:
  explicit FunctionCostCache(const Objective& objective) : objective_(objective) {}

  // `unseen` has the session's functions. Threads may call it together. Throws CompilerFailure.
  FunctionCosts Price(Session& session, FunctionList unseen);

  void EndBatch();

 private:
  using Prices = std::unordered_map<Digest, double, Digest::Hash>;

  const Objective& objective_;
  std::mutex mutex_;
  Prices known_;
  Prices fresh_;
};

}  // namespace passgym
