#include "service/compiler/list_functions.h"

#include <array>
#include <set>

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include "service/api/function_names.h"
#include "service/compiler/counts.h"

namespace passgym {

namespace {

Digest DigestOf(const Fingerprint::Function& entry) {
  Digest digest = entry.body.Then(std::to_string(entry.function->getCallingConv()));
  for (const llvm::AttributeSet attributes : entry.attributes)
    digest = digest.Then(attributes.getAsString());
  return digest;
}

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

FunctionList ListFunctions(const Fingerprint& fingerprint) {
  FunctionList functions;
  for (const Fingerprint::Function& entry : fingerprint.functions) {
    const llvm::Function& function = *entry.function;
    if (function.isDeclarationForLinker()) continue;
    FunctionFacts& facts = functions[PipelineName(function.getName())];
    facts.digest = DigestOf(entry);
    std::set<std::string> callees;
    for (const llvm::Instruction& instruction : instructions(function)) {
      ++facts.instructions;
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && !callee->isDeclarationForLinker())
        callees.insert(PipelineName(callee->getName()));
    }
    facts.callees.assign(callees.begin(), callees.end());
    facts.suits_outliner = !HasPrescribedCode(function);
    facts.suits_ipra = facts.suits_outliner && HasKnownClobbers(function);
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
    llvm::FindFunctionBackedges(function, back_edges);
    facts.has_loop = !back_edges.empty();
  }
  return functions;
}

FunctionCounts CountFunctions(llvm::Module& module) {
  const llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  FunctionCounts functions;
  for (llvm::Function& function : module) {
    if (function.isDeclarationForLinker()) continue;
    CodeCounts& counts = functions[PipelineName(function.getName())];
    AddFeatures(function, CountFeatures(function, library), counts.features);
    counts.autophase = CountAutophase(function);
  }
  return functions;
}

}  // namespace passgym
