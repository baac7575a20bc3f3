#pragma once

#include "service/api/function_list.h"
#include "service/compiler/fingerprint.h"

namespace passgym::service {

FunctionList ListFunctions(const Fingerprint& fingerprint);

FunctionCounts CountFunctions(llvm::Module& module);

}  // namespace passgym::service
