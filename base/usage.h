// Tells whether other programs took the processor away from something that was being timed.
#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <chrono>

namespace passgym::base {

// A disturbed timing is made at most this often. The last then stands.
inline constexpr int kMostTimingTries = 3;

struct ProcessorUsage {
  double processor_seconds = 0;
  long preemptions = 0;

  static ProcessorUsage Of(const rusage& usage) {
    const auto seconds = [](const timeval& time) {
      return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    };
    return {seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_nivcsw};
  }

  static ProcessorUsage OfThisThread() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return Of(usage);
  }

  ProcessorUsage operator-(const ProcessorUsage& earlier) const {
    return {processor_seconds - earlier.processor_seconds, preemptions - earlier.preemptions};
  }

  // Time off the processor may be sleep or input, so only as much counts as preemptions explain.
  bool WasDisturbed(std::chrono::duration<double> elapsed) const {
    constexpr double kSecondsPerPreemption = 1e-3;
    constexpr double kTolerated = 0.05;
    const double lost = std::min(elapsed.count() - processor_seconds,
                                 kSecondsPerPreemption * static_cast<double>(preemptions));
    return lost > kTolerated * elapsed.count();
  }
};

}  // namespace passgym::base
