// The generator of each row of KernelFamilies().
//
// A kernel must be free of undefined behaviour for any buffer contents in the declared ranges, and
// with each integer argument anywhere from 1 to twice its value in the cases (or, if it lists check
// cases, at those). A generator never draws twice where C++ leaves the order open (function
// arguments, operands), or a seed would name different kernels under different compilers.
#pragma once

#include "base/rng.h"
#include "datasets/kernels/kernel.h"

namespace passgym::kernels {

datasets::Kernel GenerateBranchy(base::Rng& rng);
datasets::Kernel GenerateConvolution(base::Rng& rng);
datasets::Kernel GenerateElementwise(base::Rng& rng);
datasets::Kernel GenerateExo(base::Rng& rng);
datasets::Kernel GenerateHashing(base::Rng& rng);
datasets::Kernel GenerateHistogram(base::Rng& rng);
datasets::Kernel GenerateMatmul(base::Rng& rng);
datasets::Kernel GenerateParser(base::Rng& rng);
datasets::Kernel GenerateReduction(base::Rng& rng);
datasets::Kernel GenerateSorting(base::Rng& rng);
datasets::Kernel GenerateSparse(base::Rng& rng);
datasets::Kernel GenerateStencil(base::Rng& rng);
datasets::Kernel GenerateStructs(base::Rng& rng);
datasets::Kernel GenerateTranspose(base::Rng& rng);

}  // namespace passgym::kernels
