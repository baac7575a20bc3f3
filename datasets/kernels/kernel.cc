#include "datasets/kernels/kernel.h"

#include "datasets/kernels/families.h"

namespace passgym::datasets {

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
      {"convolution", "Convolutions in one and two dimensions: depthwise, multi-channel, padded",
       kernels::GenerateConvolution, /*test_only=*/true},
      {"elementwise", "Fused elementwise maps, as array-language compilers emit them",
       kernels::GenerateElementwise},
      {"transpose", "Transposes, permutations of axes and interleaving",
       kernels::GenerateTranspose},
      {"sparse", "Sparse products, gathers and scatters", kernels::GenerateSparse,
       /*test_only=*/true},
      {"histogram", "Histograms: weighted, joint, saturating, cumulative",
       kernels::GenerateHistogram},
      {"sorting", "Sorting and searching", kernels::GenerateSorting},
      {"hashing", "Hashes, checksums, hash tables and bit work", kernels::GenerateHashing},
      {"parser", "State machines, parsers and decoders", kernels::GenerateParser,
       /*test_only=*/true},
      {"structs", "Many small functions that work on structs", kernels::GenerateStructs},
      {"exo", "Dense float kernels, as the Exo compiler emits them", kernels::GenerateExo},
  };
  return kFamilies;
}

Kernel GenerateKernel(const KernelFamily& family, uint64_t seed) {
  // Mixes in the name, not the row number, so that a new family leaves the others as they are.
  uint64_t state = base::Rng(seed).Next();
  for (const unsigned char letter : family.name) state = base::Rng(state ^ letter).Next();
  base::Rng rng(state);
  return family.generate(rng);
}

KernelSplit SplitOf(const KernelFamily& family, uint64_t seed) {
  if (family.test_only || seed % 10 == 9) return KernelSplit::kTest;
  return seed % 10 == 8 ? KernelSplit::kValidation : KernelSplit::kTrain;
}

}  // namespace passgym::datasets
