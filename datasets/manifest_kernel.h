// A manifest's [kernel] table.
#pragma once

#include "base/toml_field.h"
#include "service/api/kernel_call.h"

namespace passgym {

// There is at least one case. Each has every scalar, and KernelCall::Objection accepts it.
KernelCall ReadKernelCall(const TomlField& table);

}  // namespace passgym
