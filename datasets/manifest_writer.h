#pragma once

#include <string>

#include "service/api/program.h"

namespace passgym {

// The manifest of a kernel that is saved as kernel.c. No argument may have its content from a file.
std::string ManifestText(const KernelCall& call);

// The manifest of one source file and its flags.
std::string ManifestText(const Program& program);

}  // namespace passgym
