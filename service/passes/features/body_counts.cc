#include "service/passes/features/body_counts.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>

#include "service/passes/contract/tail_calls.h"
#include "service/passes/features/liveness.h"

namespace passgym::service {
namespace {

using KindSlot = models::Counts<models::kKindNames>::Slot;
using BodySlot = models::Counts<models::kBodyNames>::Slot;

KindSlot KindOf(const llvm::Instruction& instruction) {
  using I = llvm::Instruction;
  switch (instruction.getOpcode()) {
      // clang-format off
    case I::Ret: return "Return";
    case I::Br: return instruction.getNumSuccessors() == 1 ? KindSlot("Jump") : "Branch";
    case I::Switch: case I::IndirectBr: return "Switch";
    case I::Invoke: case I::LandingPad: case I::Resume: return "Exception";
    case I::Unreachable: return "Unreachable";
    case I::Add: case I::FAdd: return "Add";
    case I::Sub: case I::FSub: return "Subtract";
    case I::Mul: case I::FMul: return "Multiply";
    case I::UDiv: case I::SDiv: case I::URem: case I::SRem: case I::FDiv: return "Divide";
    case I::Shl: case I::LShr: case I::AShr: return "Shift";
    case I::And: return "And";
    case I::Or: case I::Xor: return "OrXor";
    case I::Alloca: return "Alloca";
    case I::Load: return "Load";
    case I::Store: return "Store";
    case I::GetElementPtr: return "Address";
    case I::Trunc: return "Truncate";
    case I::ZExt: return "ZeroExtend";
    case I::SExt: return "SignExtend";
    case I::ICmp: case I::FCmp: return "Compare";
    case I::PHI: return "Phi";
    case I::Call: return llvm::isa<llvm::IntrinsicInst>(instruction) ? KindSlot("Intrinsic") : "Call";
    case I::Select: return "Select";
    case I::ExtractValue: case I::InsertValue: return "Aggregate";
    default: return instruction.isCast() ? KindSlot("OtherCast") : "Other";
      // clang-format on
  }
}

bool IsRealCall(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction);
}

bool OnlyReturns(const llvm::BasicBlock& block) {
  return llvm::isa<llvm::ReturnInst>(block.getTerminator()) && llvm::none_of(block, IsRealCall);
}

class BodyCounter {
 public:
  BodyCounter(llvm::Function& function, BodyCounts& counts)
      : function_(function),
        kinds_(counts.kinds),
        counts_(counts.body),
        loops_(llvm::DominatorTree(function)) {}

  void Count() {
    CountMarks();
    for (const llvm::BasicBlock& block : function_) {
      CountBlock(block);
      for (const llvm::Instruction& instruction : block) {
        const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        if (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic()) continue;
        ++kinds_[KindOf(instruction)];
        CountOperands(instruction);
        CountUsers(instruction);
        CountByKind(instruction);
      }
    }
    CountLiveValues(function_, loops_, counts_);
  }

 private:
  void CountMarks() {
    counts_["Arguments"] = static_cast<int64_t>(function_.arg_size());
    counts_["IsVariadic"] += function_.isVarArg();
    counts_["ReturnsValue"] += !function_.getReturnType()->isVoidTy();
    counts_["IsLocal"] += function_.hasLocalLinkage();
    counts_["IsShared"] += function_.hasLinkOnceLinkage();
    counts_["IsCold"] += function_.hasFnAttribute(llvm::Attribute::Cold);
    counts_["IsForSpeed"] += !function_.hasMinSize();
    counts_["MayThrow"] += !function_.doesNotThrow();
    counts_["HasFramePointer"] += function_.hasFnAttribute("frame-pointer");
    counts_["HasStackProtector"] += function_.hasStackProtectorFnAttr();
    counts_["Uses"] = function_.getNumUses();
    const llvm::BasicBlock& entry = function_.getEntryBlock();
    counts_["EntryInstructions"] = static_cast<int64_t>(entry.size());
    counts_["ReturnsBeforeCalls"] +=
        llvm::none_of(entry, IsRealCall) &&
        llvm::any_of(successors(&entry), [](const auto* next) { return OnlyReturns(*next); });
  }

  void CountBlock(const llvm::BasicBlock& block) {
    const auto size = static_cast<int64_t>(block.size());
    const llvm::Instruction* end = block.getTerminator();
    ++counts_["Blocks"];
    counts_["BlocksWithManyEntries"] += block.hasNPredecessorsOrMore(3);
    counts_["TinyBlocks"] += size <= 2;
    counts_["BlocksWithCalls"] += llvm::any_of(block, IsRealCall);
    counts_["WeightedBranches"] += llvm::hasBranchWeightMD(*end);
    counts_.KeepLargest("LargestBlock", size);
    if (llvm::isa<llvm::ReturnInst>(end)) counts_["EntriesToReturn"] += pred_size(&block);
    for (const llvm::BasicBlock* next : successors(&block)) {
      ++counts_["Edges"];
      counts_["CriticalEdges"] += end->getNumSuccessors() > 1 && next->hasNPredecessorsOrMore(2);
    }
    if (end->getNumSuccessors() == 2) {
      counts_["BranchesToNext"] += end->getSuccessor(0) == block.getNextNode();
      counts_["BranchesStartingAlike"] +=
          end->getSuccessor(0)->front().isSameOperationAs(&end->getSuccessor(1)->front());
    }
    llvm::SmallDenseSet<unsigned> endings;
    for (const llvm::BasicBlock* before : predecessors(&block)) {
      const llvm::Instruction* last = before->getTerminator()->getPrevNode();
      if (last != nullptr && before->getSingleSuccessor() != nullptr)
        counts_["JoinsEndingAlike"] += !endings.insert(last->getOpcode()).second;
    }
  }

  void CountOperands(const llvm::Instruction& instruction) {
    const bool has_offsets =
        llvm::isa<llvm::GetElementPtrInst, llvm::AllocaInst, llvm::SwitchInst>(instruction);
    for (const llvm::Value* operand : instruction.operand_values()) {
      if (llvm::isa<llvm::GlobalVariable, llvm::ConstantExpr>(operand)) {
        ++counts_["GlobalUses"];
        counts_["RepeatedGlobals"] += !seen_.insert(operand).second;
      } else if (llvm::isa<llvm::ConstantPointerNull>(operand)) {
        ++counts_["Zeros"];
      } else if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(operand);
                 number != nullptr && !has_offsets) {
        const unsigned bits = number->getValue().getSignificantBits();
        ++counts_[number->isZero() ? BodySlot("Zeros")
                  : bits <= 8      ? BodySlot("ByteConstants")
                  : bits <= 12     ? BodySlot("ShortConstants")
                                   : BodySlot("LongConstants")];
        counts_["RepeatedConstants"] += bits > 8 && !seen_.insert(operand).second;
      }
    }
  }

  void CountUsers(const llvm::Instruction& instruction) {
    counts_["ValuesWithManyUses"] += instruction.hasNUsesOrMore(4);
    if (llvm::isa<llvm::AllocaInst, llvm::PHINode>(instruction)) return;
    const llvm::BasicBlock* home = instruction.getParent();
    llvm::SmallPtrSet<const llvm::BasicBlock*, 4> blocks;
    unsigned least_depth = UINT_MAX;
    for (const llvm::User* user : instruction.users()) {
      const llvm::BasicBlock* block = llvm::cast<llvm::Instruction>(user)->getParent();
      if (llvm::isa<llvm::PHINode>(user)) block = home;
      blocks.insert(block);
      least_depth = std::min(least_depth, loops_.getLoopDepth(block));
    }
    if (blocks.size() == blocks.count(home)) return;
    const bool is_address = llvm::isa<llvm::GetElementPtrInst>(instruction);
    const bool is_load = llvm::isa<llvm::LoadInst>(instruction);
    ++counts_[instruction.isCast()                    ? BodySlot("FarCasts")
              : is_address                            ? BodySlot("FarAddresses")
              : is_load                               ? BodySlot("FarLoads")
              : llvm::isa<llvm::CmpInst>(instruction) ? BodySlot("FarCompares")
                                                      : BodySlot("FarOthers")];
    counts_["UsedInOneOtherBlock"] += blocks.size() == 1;
    counts_["UsedAfterLoop"] += least_depth < loops_.getLoopDepth(home);
    if (least_depth <= loops_.getLoopDepth(home)) return;
    ++counts_[is_address ? BodySlot("HoistedAddresses")
              : is_load  ? BodySlot("HoistedLoads")
                         : BodySlot("HoistedValues")];
  }

  void CountByKind(const llvm::Instruction& instruction) {
    const unsigned bits = instruction.getType()->getScalarSizeInBits();
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      CountAccess(instruction);
    } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      CountCall(*call);
    } else if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      counts_["PhiInputs"] += phi->getNumIncomingValues();
      counts_["ConstantPhiInputs"] +=
          llvm::count_if(phi->operands(), llvm::IsaPred<llvm::Constant>);
      counts_["LoopPhis"] += loops_.isLoopHeader(phi->getParent());
      counts_["NarrowPhis"] += bits > 0 && bits < 32;
    } else if (const auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
      const auto* constant = llvm::dyn_cast<llvm::Constant>(test->getOperand(1));
      counts_["EqualityTests"] += test->isEquality();
      counts_["TestsOfZero"] += constant != nullptr && constant->isNullValue();
    } else if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      if (const auto bytes = slot->getAllocationSize(function_.getDataLayout()))
        counts_["FrameBytes"] += static_cast<int64_t>(bytes->getKnownMinValue());
    } else if (llvm::isa<llvm::BinaryOperator, llvm::SelectInst>(instruction)) {
      counts_["JoinedConditions"] += bits == 1;
      counts_["NarrowOperations"] += bits > 1 && bits < 32;
      counts_["WideOperations"] += bits > 32;
      counts_["SelectsOfConstants"] +=
          llvm::count_if(instruction.operands(), llvm::IsaPred<llvm::Constant>) == 2;
    }
  }

  void CountAccess(const llvm::Instruction& access) {
    const llvm::DataLayout& layout = function_.getDataLayout();
    const uint64_t bytes =
        layout.getTypeStoreSize(llvm::getLoadStoreType(&access)).getKnownMinValue();
    ++counts_[bytes == 1   ? BodySlot("ByteAccesses")
              : bytes == 2 ? BodySlot("ShortAccesses")
              : bytes == 4 ? BodySlot("WordAccesses")
                           : BodySlot("WideAccesses")];
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    if (llvm::isa<llvm::StoreInst>(access)) {
      counts_["StoresOfConstants"] += llvm::isa<llvm::Constant>(access.getOperand(0));
    } else {
      counts_["RepeatedLoads"] += !loaded_.insert(address).second;
    }
    llvm::APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
    const llvm::Value* base =
        address->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true);
    const uint64_t distance = offset.abs().getLimitedValue();
    ++counts_[distance == 0     ? BodySlot("OffsetsOfZero")
              : distance < 32   ? BodySlot("OffsetsBelow32")
              : distance < 128  ? BodySlot("OffsetsBelow128")
              : distance < 1024 ? BodySlot("OffsetsBelow1024")
                                : BodySlot("LongOffsets")];
    counts_["IndexedAccesses"] += llvm::isa<llvm::GetElementPtrInst>(base);
    counts_.KeepLargest("MostAccessesToBase", ++accesses_[base]);
    if (distance >= 128 && !llvm::isa<llvm::AllocaInst, llvm::Constant>(base))
      counts_.KeepLargest("MostFarAccessesToBase", ++far_accesses_[base]);
  }

  void CountCall(const llvm::CallBase& call) {
    const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&call);
    if (const auto length = copy != nullptr ? copy->getLengthInBytes() : std::nullopt) {
      ++counts_[length->ule(16)   ? BodySlot("ShortCopies")
                : length->ule(64) ? BodySlot("MediumCopies")
                                  : BodySlot("LongCopies")];
    }
    if (!IsRealCall(call)) return;
    counts_["CallArguments"] += call.arg_size();
    counts_.KeepLargest("MostCallArguments", call.arg_size());
    counts_["CallsWithOverFourArguments"] += call.arg_size() > 4;
    counts_["CallsWithOverSixArguments"] += call.arg_size() > 6;
    counts_["ConstantArguments"] += llvm::count_if(call.args(), llvm::IsaPred<llvm::Constant>);
    counts_["StackAddressArguments"] += llvm::count_if(call.args(), IsOnStack);
    counts_["RepeatedCallees"] += !seen_.insert(call.getCalledOperand()).second;
    counts_["CallsThatEnd"] += call.doesNotReturn();
    counts_["CallsBeforeReturn"] += IsBeforeItsReturn(call);
  }

  llvm::Function& function_;
  models::Counts<models::kKindNames>& kinds_;
  models::Counts<models::kBodyNames>& counts_;
  llvm::LoopInfo loops_;
  llvm::DenseSet<const llvm::Value*> seen_;  // Constants and callees.
  llvm::DenseSet<const llvm::Value*> loaded_;
  llvm::DenseMap<const llvm::Value*, int> accesses_;  // By base.
  llvm::DenseMap<const llvm::Value*, int> far_accesses_;
};

}  // namespace

BodyCounts::BodyCounts(llvm::Function& function) { BodyCounter(function, *this).Count(); }

bool IsBeforeItsReturn(const llvm::CallBase& call) {
  const llvm::Instruction* next = call.getNextNode();
  if (next == nullptr || !next->isTerminator()) return false;
  const llvm::BasicBlock* after = call.getParent()->getSingleSuccessor();
  return llvm::isa<llvm::ReturnInst>(after != nullptr ? &*after->getFirstNonPHIIt() : next);
}

}  // namespace passgym::service
