#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "service/support/process.h"

namespace passgym {

struct ServiceOptions {
  std::vector<std::string> plugins;  // Paths of LLVM pass plugins.
  // For remembered programs, transitions, costs and snapshots, in client and service together.
  int64_t cache_mb = 512;
  int64_t memory_mb = 4096;  // For the service, besides its share of the cache.
  Seconds timeout{60};       // For one step, one measurement or one run of clang.
  // A module may reach this many times its instructions at the start, counted as at least 500.
  double max_growth = 20;
  Heartbeat heartbeat;

  // The service keeps snapshots in half of the cache. The client has the other two quarters.
  size_t cache_quarter_bytes() const { return static_cast<size_t>(cache_mb) << 18; }
};

}  // namespace passgym
