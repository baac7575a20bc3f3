#include "service/compiler/list_functions.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include "plan/function_names.h"
#include "service/compiler/counts.h"
#include "service/passes/contract/back_end.h"
#include "service/passes/marked_loops.h"

namespace passgym::service {

namespace {

base::Digest DigestOf(const Fingerprint::Function& entry) {
  base::Digest digest = entry.body.Then(std::to_string(entry.function->getCallingConv()));
  for (const llvm::AttributeSet attributes : entry.attributes)
    digest = digest.Then(attributes.getAsString());
  return digest;
}

}  // namespace

FunctionList ListFunctions(const Fingerprint& fingerprint) {
  FunctionList functions;
  for (const Fingerprint::Function& entry : fingerprint.functions) {
    const llvm::Function& function = *entry.function;
    if (function.isDeclarationForLinker()) continue;
    FunctionFacts& facts = functions[plan::PipelineName(function.getName())];
    facts.digest = DigestOf(entry);
    for (const llvm::Instruction& instruction : instructions(function)) {
      ++facts.instructions;
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && !callee->isDeclarationForLinker())
        ++facts.calls[plan::PipelineName(callee->getName())];
    }
    facts.suits_outliner = SuitsOutliner(function);
    facts.suits_ipra = SuitsIpra(function);
    facts.loops = static_cast<int>(LoopHeaders(function).size());
  }
  return functions;
}

FunctionCounts CountFunctions(llvm::Module& module) {
  const llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  FunctionCounts functions;
  for (llvm::Function& function : module) {
    if (function.isDeclarationForLinker()) continue;
    CodeCounts& counts = functions[plan::PipelineName(function.getName())];
    AddFeatures(function, CountFeatures(function, library), counts.features);
    counts.autophase = CountAutophase(function);
  }
  return functions;
}

}  // namespace passgym::service
