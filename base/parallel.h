#pragma once

#include <cstddef>
#include <functional>

#include "base/process.h"

namespace passgym::base {

// Throws InputError.
void CheckJobs(int jobs);

// Calls `task` with 0 to `count` - 1, in that order and `jobs` at a time. One job runs on the
// calling thread, and so does `heartbeat`, which may be empty. Once that or a task throws, the
// heartbeats that the tasks are given throw too, and the first exception comes out when all have
// ended.
void InParallel(size_t count, int jobs, const Heartbeat& heartbeat,
                const std::function<void(size_t index, const Heartbeat&)>& task);

}  // namespace passgym::base
