#include "service/passes/tying.h"

#include <array>

#include <llvm/IR/Module.h>

namespace passgym {
namespace {

// Hardening and live patching count on certain instructions at each entry and return. The outliner
// would move an `endbr64` away, and makes functions that have none of this, in the usual section.
bool HasPrescribedCode(const llvm::Function& function) {
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  const bool has_own_section = function.hasSection() && function.getSection() != ".text.startup";
  return has_own_section ||
         function.getParent()->getModuleFlag("cf-protection-branch") != nullptr ||
         function.hasFnAttribute(llvm::Attribute::FnRetThunkExtern) ||
         function.hasFnAttribute(llvm::Attribute::SpeculativeLoadHardening) ||
         llvm::any_of(
             std::array{"patchable-function", "patchable-function-entry", "fentry-call",
                        "function-instrument", "xray-instruction-threshold", "zero-call-used-regs"},
             [&](const char* name) { return function.hasFnAttribute(name); }) ||
         llvm::any_of(std::array{"+retpoline", "+lvi-", "+harden-sls", "+seses"},
                      [&](const char* feature) { return features.contains(feature); });
}

// The dynamic linker may put another function in its place. On AArch64 and RISC-V, the outliner
// takes a register that IPRA has promised to the callers.
bool HasKnownClobbers(const llvm::Function& function) {
  return function.isDSOLocal() &&
         function.getParent()->getTargetTriple().getArch() == llvm::Triple::x86_64;
}

}  // namespace

bool SuitsOutliner(const llvm::Function& function) { return !HasPrescribedCode(function); }

bool SuitsIpra(const llvm::Function& function) {
  return SuitsOutliner(function) && HasKnownClobbers(function);
}

}  // namespace passgym
