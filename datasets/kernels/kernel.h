// Generated kernels: small, readable, self-contained C programs, named by a family and a seed.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/rng.h"
#include "service/api/kernel_call.h"

namespace passgym::datasets {

struct Kernel {
  std::string source;  // Free of undefined behaviour when called as `call` says.
  service::KernelCall call;
};

struct KernelFamily {
  std::string_view name;
  std::string_view description;
  Kernel (*generate)(base::Rng& rng);
  bool test_only = false;  // Held out of training, to measure how a policy generalises.
};

std::span<const KernelFamily> KernelFamilies();

// The same kernel on every machine.
Kernel GenerateKernel(const KernelFamily& family, uint64_t seed);

enum class KernelSplit { kTrain, kValidation, kTest };

// Fixed for good, since trained policies and recorded results depend on it.
KernelSplit SplitOf(const KernelFamily& family, uint64_t seed);

}  // namespace passgym::datasets
