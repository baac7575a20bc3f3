// A manifest's [kernel] table.
#pragma once

#include "base/toml_field.h"
#include "service/api/kernel_call.h"

namespace passgym::datasets {

// There is at least one case. Each has every scalar, and KernelCall::Objection accepts it.
service::KernelCall ReadKernelCall(const base::TomlField& table);

}  // namespace passgym::datasets
