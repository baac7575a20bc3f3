// Verifies what a step changed in a module that was valid before it.
#pragma once

#include <string>

#include <llvm/IR/Module.h>

#include "service/compiler/fingerprint.h"

namespace passgym::service {

// What LLVM's verifier objects to, or empty. Function passes are taken not to break globals.
std::string VerifyChange(const llvm::Module& module, const Fingerprint& before,
                         const Fingerprint& after, bool only_function_passes);

}  // namespace passgym::service
