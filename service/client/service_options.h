#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/process.h"

namespace passgym::service {

// What a service process shares with the others of a pool.
struct Company {
  int processes = 1;            // They divide the cache of snapshots.
  bool has_spare_cores = true;  // If not, polling for a frame would take time from a pass.
};

struct ServiceOptions {
  std::vector<std::string> plugins;  // Paths of LLVM pass plugins.
  // For remembered programs, transitions, costs and snapshots, in client and service together.
  int64_t cache_mb = 512;
  int64_t memory_mb = 4096;   // For the service, besides its share of the cache.
  base::Seconds timeout{60};  // For one step, one measurement or one run of clang.
  // A module may reach this many times its instructions at the start, counted as at least 500.
  double max_growth = 20;
  base::Heartbeat heartbeat;
  Company company;

  // The service keeps snapshots in half of the cache. The client has the other two quarters.
  size_t cache_quarter_bytes() const { return static_cast<size_t>(cache_mb) << 18; }
  size_t snapshot_bytes() const { return 2 * cache_quarter_bytes() / company.processes; }
};

}  // namespace passgym::service
