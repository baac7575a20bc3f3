#include "service/passes/outliner/outline_pass.h"

#include "service/passes/contract/functions.h"
#include "service/passes/outliner/ir_outliner.h"

namespace passgym::service {
namespace {

constexpr const char* kAsksForOutliner = "passgym.outline";

}  // namespace

llvm::PreservedAnalyses OutlinePass::run(llvm::Module& module,
                                         llvm::ModuleAnalysisManager& /*analyses*/) {
  if (!IsLinked(module) || AsksForOutliner(module)) return llvm::PreservedAnalyses::all();
  OutlineIr(module);
  module.getOrInsertNamedMetadata(kAsksForOutliner)
      ->addOperand(llvm::MDNode::get(module.getContext(), {}));
  return llvm::PreservedAnalyses::none();
}

bool AsksForOutliner(const llvm::Module& module) {
  return module.getNamedMetadata(kAsksForOutliner) != nullptr;
}

}  // namespace passgym::service
