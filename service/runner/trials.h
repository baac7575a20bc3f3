// The calls at which a candidate is compared with the baseline.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "service/api/kernel_call.h"

namespace passgym::service {

struct KernelTrial {
  Case values;
  uint64_t seed = 0;      // Of the buffers' content. Timing uses 0.
  bool has_ties = false;  // Whether that has only a few different values.
  // Positions of two buffers: the second is passed the memory of the first.
  std::optional<std::pair<size_t, size_t>> overlap;

  std::string Describe(const KernelCall& call) const;
};

// Legal by the user's word: the cases with several contents, and the check cases.
std::vector<KernelTrial> StatedTrials(const KernelCall& call);

// Legal only if a sanitized baseline accepts them: nearby sizes, unless there are check cases.
std::vector<KernelTrial> NearbyTrials(const KernelCall& call);
KernelTrial TrialWithTies(const KernelCall& call);

// Works in place, which takes the general path of a specialised kernel even if its sizes are
// fixed. Nothing if no output has another buffer of its type.
std::optional<KernelTrial> OverlappingTrial(const KernelCall& call);

}  // namespace passgym::service
