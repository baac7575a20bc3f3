#pragma once

#include <string>

#include "service/api/kernel_call.h"

namespace passgym {

// The manifest of a kernel that is saved as kernel.c. No argument may have its content from a file.
std::string ManifestText(const KernelCall& call);

}  // namespace passgym
