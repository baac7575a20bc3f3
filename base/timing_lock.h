// Keeps a process's timing apart from the work of its other threads. Other processes never wait for
// it: a timing that they disturb is repeated, as in usage.h.
#pragma once

#include "base/process.h"

namespace passgym::base {

// Hold it only around the work itself, and never two at once.
class TimingLock {
 public:
  enum Use { kWork, kTiming };

  // Any amount of work may go on together, but timing waits to be alone, and new work waits for it.
  TimingLock(Use use, const Heartbeat& heartbeat);
  TimingLock(const TimingLock&) = delete;
  TimingLock& operator=(const TimingLock&) = delete;
  ~TimingLock();

 private:
  Use use_;
  int fork_depth_;
};

}  // namespace passgym::base
