// Keeps timing apart from all other work of ours, in every thread and process of this user.
#pragma once

#include "service/support/files.h"
#include "service/support/process.h"

namespace passgym {

// Hold it only around the work itself, and never two at once.
class MachineLock {
 public:
  enum Use { kWork, kTiming };

  // Any amount of work may go on together, but timing waits to be alone, and new work waits for it.
  // After a minute it goes on without the lock, whose holder may have been stopped with Ctrl-Z.
  MachineLock(Use use, const Heartbeat& heartbeat);
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;
  ~MachineLock();

  // Whether this process has ever timed without the lock.
  static bool WasForced();

 private:
  Fd file_;
};

}  // namespace passgym
