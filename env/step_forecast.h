// Learns how long each action takes for each instruction of the module, so that a batch can start
// with its longest steps. It affects the order of work and never a result.
#pragma once

#include <cstdint>
#include <vector>

#include "base/process.h"

namespace passgym::env {

class StepForecast {
 public:
  explicit StepForecast(size_t action_count) : rates_(action_count) {}

  base::Seconds Expected(int action, int64_t instructions) const;
  void Learn(int action, int64_t instructions, base::Seconds taken);

 private:
  struct Rate {
    // Slow until it is known, since a long step costs most when it starts late.
    base::Seconds per_instruction{5e-6};
    int samples = 0;
  };

  std::vector<Rate> rates_;
};

}  // namespace passgym::env
