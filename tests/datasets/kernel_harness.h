// A C program that calls generated kernels knowing only their KernelCall.
#pragma once

#include <map>
#include <string>

#include "datasets/kernels/kernel.h"
#include "tests/support/namespaces.h"

namespace passgym::test {

// One translation unit that calls each kernel at its cases and at its check cases (or, with none,
// at sizes from 1 to twice theirs), on exactly sized heap buffers of random and of extreme values.
// It prints a line per kernel: its label and a hash of all its results. It fails if an input
// changes or a result is not finite.
std::string KernelHarness(const std::map<std::string, Kernel>& kernels);

}  // namespace passgym::test
