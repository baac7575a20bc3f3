// Runs users' machine code in a forked child, so that nothing it does reaches the service.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"
#include "service/api/failure.h"

namespace passgym::service {

struct RunLimits {
  base::Seconds timeout{60};  // For one activity.
  int64_t memory_mb = 4096;
};

// The child's end of things.
class Watch {
 public:
  struct Board;
  Watch(Board& board, const RunLimits& limits) : board_(board), limits_(limits) {}

  // Says what a failure from now on is to be blamed on, such as "the call with n=61".
  void Begin(const std::string& activity);

  // Restarts the clocks: this much processor time, and never more than the timeout.
  void Allow(base::Seconds time);

  // Until it is called again, `blame` says what a segmentation fault at an address means, or
  // returns nothing.
  using Blame = std::function<std::string_view(const void* address)>;
  void OnFault(Blame blame);

 private:
  Board& board_;
  const RunLimits& limits_;
};

class ChildFailure : public CompilerFailure {
 public:
  ChildFailure(Failure failure, int signal, bool is_overrun)
      : CompilerFailure(std::move(failure)), signal(signal), is_overrun(is_overrun) {}

  int signal;       // That ended the child, or 0.
  bool is_overrun;  // Whether a Blame knew the address.
};

struct ChildOutput {
  std::vector<double> numbers;  // What `work` returned.
  std::string profile;          // What was written to kProfileFd.
};

// Throws ChildFailure if `work` throws CompilerFailure, or the child ends in any other way.
ChildOutput RunDisposable(const RunLimits& limits,
                          const std::function<std::vector<double>(Watch&)>& work);

}  // namespace passgym::service
