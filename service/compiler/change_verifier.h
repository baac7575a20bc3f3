// Verifies what a step changed in a module that was valid before it.
#pragma once

#include <string>

#include <llvm/IR/Module.h>

#include "service/compiler/fingerprint.h"
#include "service/compiler/plain_function.h"

namespace passgym::service {

class ChangeVerifier {
 public:
  explicit ChangeVerifier(const llvm::Module& module);  // While it is valid.

  // What LLVM's verifier objects to, or empty. Function passes are taken not to break globals.
  std::string Complaint(const Fingerprint& before, const Fingerprint& after,
                        bool only_function_passes);

 private:
  void LearnAll();

  const llvm::Module& module_;
  PlainFunctions plain_;
};

}  // namespace passgym::service
