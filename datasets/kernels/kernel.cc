#include "datasets/kernels/kernel.h"

#include "datasets/kernels/families.h"

namespace passgym {

std::span<const KernelFamily> KernelFamilies() {
  static constexpr KernelFamily kFamilies[] = {
      {"matmul", "Matrix products: general, vector, symmetric, triangular, batched, chained",
       kernels::GenerateMatmul},
      {"stencil", "Stencils in one to three dimensions, with boundaries and time steps",
       kernels::GenerateStencil},
      {"reduction", "Sums, norms, extrema, variances and scans of vectors, rows and columns",
       kernels::GenerateReduction},
      {"branchy", "Integer code made of if chains, switches, early exits and small loops",
       kernels::GenerateBranchy},
  };
  return kFamilies;
}

Kernel GenerateKernel(const KernelFamily& family, uint64_t seed) {
  // Mixes in the name, not the row number, so that a new family leaves the others as they are.
  uint64_t state = Rng(seed).Next();
  for (const unsigned char letter : family.name) state = Rng(state ^ letter).Next();
  Rng rng(state);
  return family.generate(rng);
}

}  // namespace passgym
