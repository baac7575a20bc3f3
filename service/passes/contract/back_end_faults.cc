#include "service/passes/contract/back_end_faults.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "service/passes/contract/functions.h"
#include "service/passes/pass_gate.h"

namespace passgym::service {
namespace {

// Through its own calls too, as far as they are in this module.
bool MayStop(const llvm::Function& function, llvm::SmallPtrSetImpl<const llvm::Function*>& seen) {
  return seen.insert(&function).second &&
         llvm::any_of(instructions(function), [&](const llvm::Instruction& instruction) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
           const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
           return call != nullptr &&
                  (call->doesNotReturn() || (callee != nullptr && MayStop(*callee, seen)));
         });
}

// Where clang inlines such a helper, its test becomes a branch, and the division is safe.
bool IsCheckLeftOutOfLine(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  llvm::SmallPtrSet<const llvm::Function*, 8> seen;
  return callee != nullptr && !callee->hasFnAttribute(llvm::Attribute::NoInline) &&
         MayStop(*callee, seen);
}

// Elsewhere a division by 0 gives some number, unless a library works it out.
bool MayTrap(const llvm::Instruction& division, const llvm::Function& function) {
  const llvm::Module& module = *function.getParent();
  const llvm::Triple& triple = module.getTargetTriple();
  const unsigned bits = division.getType()->getScalarSizeInBits();
  if (bits > module.getDataLayout().getLargestLegalIntTypeSizeInBits()) return true;
  if (triple.isAArch64() || triple.isRISCV()) return false;
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  return !(triple.isARM() && features.contains("+hwdiv-arm"));
}

// Empty assembly stays after calls, and the division needs its result. A register takes one part.
llvm::Value* Pinned(llvm::Value* value, llvm::IRBuilder<>& builder) {
  const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  llvm::IntegerType* word = builder.getIntPtrTy(layout);
  llvm::Value* pinned = Opaque(builder.CreateZExtOrTrunc(value, word), /*stays=*/true, builder);
  llvm::Value* low = builder.CreateZExtOrTrunc(pinned, value->getType());
  const unsigned bits = value->getType()->getIntegerBitWidth();
  if (bits <= word->getBitWidth()) return low;
  return builder.CreateOr(
      low, builder.CreateAnd(value, llvm::APInt::getBitsSetFrom(bits, word->getBitWidth())));
}

// LLVM writes a loop for a frame of five pages or more, and for one with RISC-V's vectors. This
// counts from one page, which leaves a margin for spills.
bool MayProbeInLoop(const llvm::Function& function) {
  if (!function.hasFnAttribute("probe-stack")) return false;
  const llvm::DataLayout& layout = function.getDataLayout();
  const bool is_risc_v = function.getParent()->getTargetTriple().isRISCV();
  uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : instructions(function)) {
    if (is_risc_v && instruction.getType()->isVectorTy()) return true;
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      const std::optional<llvm::TypeSize> size = variable->getAllocationSize(layout);
      if (size && size->isScalable()) return true;
      bytes += (size ? size->getFixedValue() : 0) + variable->getAlign().value();
    } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      for (const unsigned argument : llvm::seq(call->arg_size())) {
        if (call->isByValArgument(argument))
          bytes += layout.getTypeAllocSize(call->getParamByValType(argument));
      }
    }
  }
  return bytes >= function.getFnAttributeAsParsedInteger("stack-probe-size", 4096);
}

}  // namespace

void KeepProloguesAtEntry(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
    if (!function.isDeclaration() && !HasOwnSection(function) &&
        (features.contains("+save-restore") || MayProbeInLoop(function)))
      function.addFnAttr((kSkipAttribute + "shrink-wrap").str());
  }
}

void KeepDivisionsAfterCalls(llvm::Module& module, const PassContext& context) {
  // There, and with another scheduler, a division is moved as a rule.
  const llvm::Triple& triple = module.getTargetTriple();
  const bool fears_any_call =
      ((triple.isARM() || triple.isThumb()) && triple.isOSLinux()) || context.Sets("pre-RA-sched");
  for (llvm::Function& function : module) {
    llvm::SmallVector<llvm::Instruction*> divisions;
    llvm::SmallVector<const llvm::CallInst*> calls;
    for (llvm::Instruction& instruction : instructions(function)) {
      if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy() &&
          !llvm::isa<llvm::Constant>(instruction.getOperand(1)) && MayTrap(instruction, function))
        divisions.push_back(&instruction);
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && !call->isInlineAsm() && !llvm::isa<llvm::IntrinsicInst>(call) &&
          !llvm::isGuaranteedToTransferExecutionToSuccessor(call))
        calls.push_back(call);
    }
    if (divisions.empty() || calls.empty() || function.hasOptNone()) continue;
    const llvm::DominatorTree before(function);
    const llvm::PostDominatorTree after(function);
    // A quotient and a remainder have to keep one divisor to be worked out together.
    llvm::DenseMap<std::pair<llvm::Value*, llvm::Value*>, llvm::Instruction*> pinned;
    for (llvm::Instruction* division : divisions) {
      llvm::Value* divisor = division->getOperand(1);
      // The back end may join any blocks that always run together.
      const auto is_exposed = [&](const llvm::CallInst* call) {
        return before.dominates(call, division) && after.dominates(division, call) &&
               (fears_any_call || IsCheckLeftOutOfLine(*call));
      };
      const auto* source = llvm::dyn_cast<llvm::CallInst>(divisor);
      if ((source != nullptr && source->isInlineAsm()) || llvm::none_of(calls, is_exposed))
        continue;
      llvm::Instruction*& earlier = pinned[{division->getOperand(0), divisor}];
      // An earlier division of the same numbers has shown that this one does not trap.
      if (earlier != nullptr && before.dominates(earlier, division)) {
        division->setOperand(1, earlier->getOperand(1));
        continue;
      }
      llvm::IRBuilder<> builder(division);
      division->setOperand(1, Pinned(divisor, builder));
      earlier = division;
    }
  }
}

void KeepMovesPredicated(llvm::Module& module) {
  if (!module.getTargetTriple().isThumb() && !module.getTargetTriple().isARM()) return;
  for (llvm::Function& function : module) {
    const llvm::StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
    const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
    if ((cpu == "swift" || cpu.starts_with("exynos")) && features.contains("+thumb-mode") &&
        !features.contains("-prof-unpr"))
      function.addFnAttr("target-features", (features + ",-prof-unpr").str());
  }
}

}  // namespace passgym::service
