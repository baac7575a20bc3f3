#include "service/passes/features/general_counts.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace passgym::service {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;

class FunctionCounter {
 public:
  FunctionCounter(llvm::Function& function, const llvm::TargetLibraryInfoImpl& library,
                  models::FeatureCounts& counts)
      : function_(function),
        counts_(counts),
        library_(library, &function),
        assumptions_(function),
        dominators_(function),
        loops_(dominators_),
        evolution_(function, library_, assumptions_, dominators_, loops_) {}

  void Count() {
    ++counts_["DefinedFunctions"];
    counts_["LocalFunctions"] += function_.hasLocalLinkage();
    counts_.KeepLargest("LargestFunction", function_.getInstructionCount());
    for (const llvm::Argument& argument : function_.args()) {
      counts_["PointerArguments"] += argument.getType()->isPointerTy();
      counts_["NoAliasArguments"] += argument.hasNoAliasAttr();
    }
    for (const llvm::Loop* loop : loops_.getLoopsInPreorder()) CountLoop(*loop);
    for (llvm::BasicBlock& block : function_) {
      const llvm::Loop* loop = loops_.getLoopFor(&block);
      for (Instruction& instruction : block) CountInstruction(instruction, loop);
    }
  }

 private:
  void CountLoop(const llvm::Loop& loop) {
    const unsigned depth = loop.getLoopDepth();
    ++counts_["Loops"];
    counts_["LoopsAtDepth1"] += depth == 1;
    counts_["LoopsAtDepth2"] += depth == 2;
    counts_["LoopsDeeper"] += depth > 2;
    counts_.KeepLargest("MaxLoopDepth", depth);
    counts_["InnermostLoops"] += loop.isInnermost();
    counts_["RotatedLoops"] += loop.isRotatedForm();
    counts_["MultiExitLoops"] += !loop.hasNoExitBlocks() && loop.getExitingBlock() == nullptr;
    for (const llvm::PHINode& phi : loop.getHeader()->phis()) {
      counts_["FloatRecurrences"] += phi.getType()->isFPOrFPVectorTy();
    }

    const llvm::SCEV* back_edges = evolution_.getBackedgeTakenCount(&loop);
    if (const auto* constant = dyn_cast<llvm::SCEVConstant>(back_edges)) {
      // A loop that tests first runs its body once less often than its header.
      const uint64_t trips = constant->getAPInt().getLimitedValue(1000) + loop.isRotatedForm();
      counts_["TripCountUpTo8"] += trips <= 8;
      counts_["TripCountUpTo64"] += trips > 8 && trips <= 64;
      counts_["TripCountLarger"] += trips > 64;
    } else if (isa<llvm::SCEVCouldNotCompute>(back_edges)) {
      ++counts_["TripCountUnknown"];
    } else {
      ++counts_["TripCountAtRunTime"];
    }
  }

  void CountInstruction(Instruction& instruction, const llvm::Loop* loop) {
    ++counts_["Instructions"];
    counts_["InstructionsInLoops"] += loop != nullptr;
    counts_["IntegerDivisions"] += instruction.isIntDivRem();
    if (const auto* vector = dyn_cast<llvm::VectorType>(instruction.getType())) {
      counts_["VectorOperations"] += !isa<llvm::LoadInst>(instruction);
      counts_.KeepLargest(
          "MaxVectorBits",
          static_cast<int64_t>(vector->getPrimitiveSizeInBits().getKnownMinValue()));
    }
    CountFloatWork(instruction, loop);
    if (isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      CountAccess(instruction, loop);
    } else if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
      CountCall(*call, loop);
    } else if (const auto* slot = dyn_cast<llvm::AllocaInst>(&instruction)) {
      counts_["PromotableAllocas"] += llvm::isAllocaPromotable(slot);
    } else if (const auto* choice = dyn_cast<llvm::SwitchInst>(&instruction)) {
      counts_["SwitchCases"] += choice->getNumCases();
    }
  }

  void CountFloatWork(const Instruction& instruction, const llvm::Loop* loop) {
    const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&instruction);
    const bool computes = instruction.isBinaryOp() || instruction.isUnaryOp() || intrinsic;
    if (!computes || !instruction.getType()->isFPOrFPVectorTy()) return;
    ++counts_["FloatOperations"];
    counts_["FloatOperationsInLoops"] += loop != nullptr;
    counts_["FloatDivisions"] += instruction.isFPDivRem();
    counts_["FloatReassociable"] += instruction.hasAllowReassoc();
    const llvm::Intrinsic::ID id = intrinsic ? intrinsic->getIntrinsicID() : 0;
    counts_["FloatMultiplyAdds"] += id == llvm::Intrinsic::fma || id == llvm::Intrinsic::fmuladd;
  }

  void CountAccess(Instruction& access, const llvm::Loop* loop) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    llvm::Type* type = llvm::getLoadStoreType(&access);
    const llvm::Value* base = llvm::getUnderlyingObject(address);
    counts_["StackAccesses"] += isa<llvm::AllocaInst>(base);
    counts_["GlobalAccesses"] += isa<llvm::GlobalValue>(base);
    counts_["ArgumentAccesses"] += isa<llvm::Argument>(base);
    counts_["IndirectAccesses"] += !isa<llvm::AllocaInst, llvm::GlobalValue, llvm::Argument>(base);
    counts_["VolatileOrAtomicAccesses"] += access.isVolatile() || access.isAtomic();
    counts_["VectorAccesses"] += type->isVectorTy();
    if (loop == nullptr) return;

    const llvm::SCEV* evolution = evolution_.getSCEV(address);
    const auto* walk = dyn_cast<llvm::SCEVAddRecExpr>(evolution);
    if (evolution_.isLoopInvariant(evolution, loop)) {
      ++counts_["InvariantAccesses"];
    } else if (walk == nullptr || walk->getLoop() != loop || !walk->isAffine()) {
      ++counts_["IrregularAccesses"];
    } else if (const auto* stride = dyn_cast<llvm::SCEVConstant>(walk->getOperand(1))) {
      const uint64_t width = function_.getDataLayout().getTypeAllocSize(type).getKnownMinValue();
      const bool unit = stride->getAPInt().abs() == width;
      counts_["UnitStrideAccesses"] += unit;
      counts_["ConstantStrideAccesses"] += !unit;
    } else {
      ++counts_["RunTimeStrideAccesses"];
    }
  }

  void CountCall(const llvm::CallBase& call, const llvm::Loop* loop) {
    const llvm::Function* callee = call.getCalledFunction();
    if (callee != nullptr && callee->isIntrinsic()) {
      ++counts_["CallsToIntrinsics"];
      counts_["MemoryIntrinsics"] += isa<llvm::MemIntrinsic>(call);
      return;
    }
    counts_["CallsIndirect"] += callee == nullptr;
    counts_["CallsToDeclared"] += callee != nullptr && callee->isDeclaration();
    counts_["CallsToDefined"] += callee != nullptr && !callee->isDeclaration();
    counts_["CallsInLoops"] += loop != nullptr;
    counts_["CallsToSelf"] += callee == &function_;
    counts_["CallsWithConstants"] += llvm::any_of(call.args(), llvm::IsaPred<llvm::Constant>);
    counts_["TailCalls"] += call.isTailCall();
  }

  llvm::Function& function_;
  models::FeatureCounts& counts_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::ScalarEvolution evolution_;
};

}  // namespace

models::FeatureCounts CountFeatures(llvm::Function& function,
                                    const llvm::TargetLibraryInfoImpl& library) {
  models::FeatureCounts counts;
  FunctionCounter(function, library, counts).Count();
  return counts;
}

void AddFeatures(const llvm::Function& function, const models::FeatureCounts& counts,
                 models::FeatureCounts& total) {
  models::JoinFeatures(counts, total);
  total["SingleUseFunctions"] += function.hasLocalLinkage() && function.hasOneLiveUse();
}

}  // namespace passgym::service
