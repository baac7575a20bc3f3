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

Kernel GenerateBranchy(Rng& rng);
Kernel GenerateConvolution(Rng& rng);
Kernel GenerateElementwise(Rng& rng);
Kernel GenerateExo(Rng& rng);
Kernel GenerateHashing(Rng& rng);
Kernel GenerateHistogram(Rng& rng);
Kernel GenerateMatmul(Rng& rng);
Kernel GenerateParser(Rng& rng);
Kernel GenerateReduction(Rng& rng);
Kernel GenerateSorting(Rng& rng);
Kernel GenerateSparse(Rng& rng);
Kernel GenerateStencil(Rng& rng);
Kernel GenerateStructs(Rng& rng);
Kernel GenerateTranspose(Rng& rng);

}  // namespace passgym::kernels
