#pragma once

#include <string>

#include "service/api/program.h"

namespace passgym::datasets {

// The manifest of a kernel that is saved as kernel.c. No argument may have its content from a file.
std::string ManifestText(const service::KernelCall& call);

// The manifest of one source file and its flags.
std::string ManifestText(const service::Program& program);

}  // namespace passgym::datasets
