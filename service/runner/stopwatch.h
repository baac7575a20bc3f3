// Times two functions on the same data, in interleaved pairs.
#pragma once

#include "service/api/timing.h"
#include "service/runner/call_data.h"
#include "service/runner/caller.h"
#include "service/runner/disposable.h"

namespace passgym::service {

// Every timed call finds the same content in the buffers that it reads.
class Stopwatch {
 public:
  // Calls both functions, to see how long they take and what they change.
  Stopwatch(Caller caller, CallData& data, Watch& watch, void* baseline, void* candidate);

  // Takes any placements of the same two functions.
  Pair Time(void* baseline, void* candidate, Effort effort);

 private:
  // Seconds for one call, over this many.
  double Sample(void* function, int64_t calls);

  Caller caller_;
  CallData& data_;
  Watch& watch_;
  bool needs_restoring_ = false;
  bool baseline_first_ = false;
  double clock_cost_ = 0;
  double overhead_ = 0;  // Of each call, outside the clock.
  Pair rough_;
};

// A move to another core in mid-sample would count against the code.
void StayOnThisCore();

}  // namespace passgym::service
