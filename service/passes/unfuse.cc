#include "service/passes/unfuse.h"

#include <memory>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/NoFolder.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

namespace passgym {
namespace {

bool HasFusedMultiplyAdd(const llvm::Function& function) {
  const llvm::Triple& triple = function.getParent()->getTargetTriple();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) return true;
  const std::unique_ptr<llvm::MCSubtargetInfo> processor(target->createMCSubtargetInfo(
      triple, function.getFnAttribute("target-cpu").getValueAsString(),
      function.getFnAttribute("target-features").getValueAsString()));
  return processor->checkFeatures("+fma") || processor->checkFeatures("+fma4");
}

}  // namespace

void SplitUnfusedMultiplyAdds(llvm::Function& function) {
  if (!function.getParent()->getTargetTriple().isX86()) return;
  const bool has_fused = HasFusedMultiplyAdd(function);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::fmuladd) continue;
    if (has_fused && call->getType()->getScalarSizeInBits() <= 64) continue;
    llvm::IRBuilder<llvm::NoFolder> builder(call);
    builder.setFastMathFlags(call->getFastMathFlags());
    call->replaceAllUsesWith(
        builder.CreateFAdd(builder.CreateFMul(call->getArgOperand(0), call->getArgOperand(1)),
                           call->getArgOperand(2)));
    call->eraseFromParent();
  }
}

}  // namespace passgym
