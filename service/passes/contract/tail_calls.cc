#include "service/passes/contract/tail_calls.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/TailRecursionElimination.h>
#include <llvm/Transforms/Utils/Local.h>

#include "service/passes/contract/near_jumps.h"

namespace passgym::service {
namespace {

bool LeavesNoCode(const llvm::Instruction& instruction) {
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic();
}

// A result may pass through one of these and stay in its register.
bool IsFreeCast(const llvm::Instruction& instruction) {
  const auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction);
  return cast != nullptr && cast->getSrcTy()->isIntOrPtrTy() && cast->getDestTy()->isIntOrPtrTy() &&
         (llvm::isa<llvm::TruncInst>(cast) || cast->isNoopCast(cast->getDataLayout()));
}

// Runs what follows a call, with values passing through phis and local variables.
class PathToReturn {
 public:
  // Null if the path has an effect, or branches on what is not known.
  const llvm::ReturnInst* From(const llvm::Instruction& call) {
    const llvm::Instruction* next = call.getNextNode();
    for (int steps = 0; next != nullptr && steps < kLongest; ++steps) {
      if (const auto* end = llvm::dyn_cast<llvm::ReturnInst>(next)) return end;
      if (next->isTerminator()) {
        next = Enter(Successor(*next), next->getParent());
      } else {
        if (IsFreeCast(*next) && ValueOf(next->getOperand(0)) == &call) values_[next] = &call;
        next = Run(*next) ? next->getNextNode() : nullptr;
      }
    }
    return nullptr;
  }

  const llvm::Value* ValueOf(const llvm::Value* value) const {
    return values_.lookup_or(value, value);
  }

 private:
  static constexpr int kLongest = 200;

  const llvm::BasicBlock* Successor(const llvm::Instruction& terminator) const {
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator);
    const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator);
    if (branch != nullptr && branch->isUnconditional()) return branch->getSuccessor(0);
    if (branch == nullptr && choice == nullptr) return nullptr;
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(
        ValueOf(branch != nullptr ? branch->getCondition() : choice->getCondition()));
    if (known == nullptr) return nullptr;
    return branch != nullptr ? branch->getSuccessor(known->isZero() ? 1 : 0)
                             : choice->findCaseValue(known)->getCaseSuccessor();
  }

  const llvm::Instruction* Enter(const llvm::BasicBlock* block, const llvm::BasicBlock* from) {
    if (block == nullptr || !visited_.insert(block).second) return nullptr;
    llvm::SmallVector<std::pair<const llvm::Value*, const llvm::Value*>> incoming;
    for (const llvm::PHINode& phi : block->phis())
      incoming.emplace_back(&phi, ValueOf(phi.getIncomingValueForBlock(from)));
    for (const auto& [phi, value] : incoming) values_[phi] = value;
    return &*block->getFirstNonPHIIt();
  }

  bool Run(const llvm::Instruction& instruction) {
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      const llvm::Value* place = store->getPointerOperand();
      if (!store->isSimple() || !IsOnStack(place)) return false;
      contents_.erase(llvm::getUnderlyingObject(place));
      // A result that has been cast does not fill the variable as the call's own type would.
      const llvm::Value* value = ValueOf(store->getValueOperand());
      if (llvm::isa<llvm::AllocaInst>(place) && value->getType() == store->getAccessType())
        contents_[place] = value;
      return true;
    }
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      const llvm::Value* content = contents_.lookup(load->getPointerOperand());
      if (content != nullptr && content->getType() == load->getType()) values_[load] = content;
    }
    return LeavesNoCode(instruction) || !instruction.mayHaveSideEffects();
  }

  llvm::SmallDenseMap<const llvm::Value*, const llvm::Value*> values_;
  llvm::SmallDenseMap<const llvm::Value*, const llvm::Value*> contents_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> visited_;
};

bool OnlyReturnFollows(const llvm::CallBase& call) {
  if (!llvm::isa<llvm::CallInst>(call) || call.isInlineAsm()) return false;
  PathToReturn path;
  const llvm::ReturnInst* end = path.From(call);
  if (end == nullptr) return false;
  if (end->getReturnValue() == nullptr) return true;
  const llvm::Value* result = path.ValueOf(end->getReturnValue());
  return result == &call || result == call.getReturnedArgOperand() ||
         llvm::isa<llvm::UndefValue>(result);
}

uint64_t IntegerWords(const llvm::FunctionType& type, const llvm::DataLayout& layout) {
  uint64_t words = 0;
  for (llvm::Type* parameter : type.params()) {
    if (!parameter->isFPOrFPVectorTy() && !parameter->isVectorTy() && parameter->isSized())
      words += llvm::divideCeil(layout.getTypeAllocSize(parameter), layout.getPointerSize());
  }
  return words;
}

uint64_t ArgumentRegisters(const llvm::Triple& triple) {
  if (triple.isX86()) return triple.isArch64Bit() ? 6 : 0;
  return triple.isARM() || triple.isThumb() ? 4 : 8;
}

// The words of the arguments that go on the stack, as far as their types tell.
uint64_t StackWords(const llvm::FunctionType& type, const llvm::AttributeList& attributes,
                    const llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  const llvm::Triple& triple = module.getTargetTriple();
  const uint64_t registers = ArgumentRegisters(triple);
  uint64_t words = std::max(IntegerWords(type, layout), registers) - registers;
  int float_registers = triple.isX86_32() ? 0 : 8;
  for (unsigned i = 0; i < type.getNumParams(); ++i) {
    llvm::Type* stacked = attributes.getParamByValType(i);
    llvm::Type* parameter = type.getParamType(i);
    const bool is_float =
        parameter->isFloatingPointTy() ||
        (parameter->isVectorTy() && !parameter->isScalableTy() && !triple.isX86_32());
    if (is_float && (parameter->isX86_FP80Ty() || float_registers-- <= 0)) stacked = parameter;
    if (stacked != nullptr)
      words += llvm::divideCeil(layout.getTypeAllocSize(stacked), layout.getPointerSize());
  }
  return words;
}

// Arguments on the stack have to fit where the caller's own are.
bool HasRoomForArguments(const llvm::CallBase& call) {
  const llvm::Function& caller = *call.getCaller();
  const llvm::Module& module = *caller.getParent();
  return StackWords(*call.getFunctionType(), call.getAttributes(), module) <=
         StackWords(*caller.getFunctionType(), caller.getAttributes(), module);
}

bool IsRuledOutByBackEnd(const llvm::CallBase& call) {
  const llvm::Function& caller = *call.getCaller();
  const llvm::Triple& triple = caller.getParent()->getTargetTriple();
  if (triple.isX86()) {
    // x86 makes no jump between Microsoft's convention and the other, or from a realigned frame.
    constexpr auto kMicrosoft = llvm::CallingConv::Win64;
    if ((call.getCallingConv() == kMicrosoft) != (caller.getCallingConv() == kMicrosoft))
      return true;
    return llvm::any_of(caller.getEntryBlock(), [](const llvm::Instruction& instruction) {
      const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      return slot != nullptr && NeedsRealignment(*slot);
    });
  }
  // For size, Thumb puts a frequent callee in a register. Four arguments leave Thumb-1 none.
  const auto has_same_callee = [&](const llvm::Instruction& instruction) {
    const auto* other = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return other != nullptr && other->getCalledOperand() == call.getCalledOperand();
  };
  return triple.getSubArch() == llvm::Triple::ARMSubArch_v8m_baseline && caller.hasMinSize() &&
         IntegerWords(*call.getFunctionType(), caller.getDataLayout()) >=
             ArgumentRegisters(triple) &&
         llvm::count_if(*call.getParent(), has_same_callee) > 2;
}

// Whether the back end sees it: a return follows, or a branch to one.
bool IsBeforeReturn(const llvm::CallBase& call) {
  const auto skip_marks = [](const llvm::Instruction* next) {
    while (LeavesNoCode(*next) || IsFreeCast(*next)) next = next->getNextNode();
    return next;
  };
  if (llvm::isa<llvm::ReturnInst>(skip_marks(call.getNextNode()))) return true;
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(call.getNextNode());
  if (branch == nullptr || branch->isConditional()) return false;
  const llvm::BasicBlock* next = branch->getSuccessor(0);
  const auto* end = llvm::dyn_cast<llvm::ReturnInst>(skip_marks(&*next->getFirstNonPHIIt()));
  if (end == nullptr || end->getReturnValue() == nullptr) return end != nullptr;
  return call.hasOneUse() && call.user_back() == end->getReturnValue() &&
         std::ranges::distance(next->phis()) == 1;
}

void ReturnAfter(llvm::CallBase& call) {
  llvm::BasicBlock* block = call.getParent();
  llvm::Type* type = call.getCaller()->getReturnType();
  llvm::changeToUnreachable(call.getNextNode());
  block->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(block);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  if (type->isVoidTy()) {
    builder.CreateRetVoid();
  } else if (type == call.getType()) {
    builder.CreateRet(&call);
  } else if (type->isIntOrPtrTy() && call.getType()->isIntOrPtrTy()) {
    const auto as_integer = [&](llvm::Type* each) {
      return builder.getIntNTy(block->getDataLayout().getTypeSizeInBits(each));
    };
    llvm::Value* bits = builder.CreateBitOrPointerCast(&call, as_integer(call.getType()));
    builder.CreateRet(
        builder.CreateBitOrPointerCast(builder.CreateZExtOrTrunc(bits, as_integer(type)), type));
  } else {
    builder.CreateRet(llvm::UndefValue::get(type));
  }
}

// For a function's call to itself, which may become one even where something is added to its
// result.
bool MayBecomeLoop(const llvm::CallBase& call) {
  const auto may_accumulate = [](const llvm::User* user) {
    const auto& instruction = *llvm::cast<llvm::Instruction>(user);
    return instruction.isAssociative() ||
           llvm::isa<llvm::StoreInst, llvm::PHINode, llvm::ReturnInst>(instruction);
  };
  return !call.isMustTailCall() && IsNearTailPosition(call, /*inlines_helpers=*/true) &&
         llvm::all_of(call.users(), may_accumulate);
}

bool IsSureToBeInlined(const llvm::Function& function) {
  return function.hasLocalLinkage() && function.hasOneUse() &&
         !function.hasFnAttribute(llvm::Attribute::NoInline);
}

bool BringsEscapingVariable(const llvm::Function& callee) {
  const auto escapes = [](const llvm::Value& value) {
    const auto* argument = llvm::dyn_cast<llvm::Argument>(&value);
    return (argument != nullptr ? argument->hasByValAttr() : llvm::isa<llvm::AllocaInst>(value)) &&
           llvm::PointerMayBeCaptured(&value, /*ReturnCaptures=*/true);
  };
  llvm::SmallSetVector<const llvm::Function*, 4> inlined;
  inlined.insert(&callee);
  for (size_t i = 0; i < inlined.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    const llvm::Function& function = *inlined[i];
    if (llvm::any_of(function.args(), escapes) || llvm::any_of(function.getEntryBlock(), escapes))
      return true;
    for (const llvm::Instruction& instruction : instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* inner = call != nullptr ? call->getCalledFunction() : nullptr;
      if (inner != nullptr && IsSureToBeInlined(*inner)) inlined.insert(inner);
    }
  }
  return false;
}

// In its own function, or in one that this is sure to be inlined into.
bool PrecedesJump(const llvm::CallBase& first) {
  llvm::SmallPtrSet<const llvm::Function*, 4> seen;
  for (const llvm::CallBase* call = &first;
       call != nullptr && seen.insert(call->getCaller()).second;) {
    const llvm::Function& caller = *call->getCaller();
    for (const llvm::Instruction& instruction : instructions(caller)) {
      const auto* later = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (later == nullptr || later == call) continue;
      const bool may_be_jump = IsInTailPosition(*later)
                                   ? MayRecur(*later)
                                   : CalleeOf(*later) == &caller && MayBecomeLoop(*later);
      if (may_be_jump && llvm::isPotentiallyReachable(call, later)) return true;
    }
    call = IsSureToBeInlined(caller) ? llvm::dyn_cast<llvm::CallBase>(caller.user_back()) : nullptr;
  }
  return false;
}

class JumpKeeper {
 public:
  explicit JumpKeeper(llvm::FunctionAnalysisManager& analyses) : analyses_(analyses) {}

  void Keep(llvm::Function& function) {
    const auto may_become_loop = [&](const llvm::CallBase* call) {
      return call->getCaller() == &function && MayBecomeLoop(*call);
    };
    if (llvm::none_of(CallsTo(function), may_become_loop) && Missed(function).empty()) return;
    Run(llvm::SROAPass(llvm::SROAOptions::PreserveCFG), function);
    if (!Missed(function).empty()) MarkUncapturedArguments(function);
    Run(llvm::TailCallElimPass(), function);
    bool has_new_returns = false;
    for (llvm::CallBase* call : Missed(function)) {
      if (!call->isTailCall()) continue;
      ReturnAfter(*call);
      has_new_returns = true;
    }
    if (has_new_returns) {
      llvm::removeUnreachableBlocks(function);
      analyses_.invalidate(function, llvm::PreservedAnalyses::none());
      Run(llvm::TailCallElimPass(), function);
    }
  }

 private:
  template <typename Pass>
  void Run(Pass pass, llvm::Function& function) {
    analyses_.invalidate(function, pass.run(function, analyses_));
  }

  static llvm::SmallVector<llvm::CallBase*> Missed(llvm::Function& function) {
    llvm::SmallVector<llvm::CallBase*> calls = CallsIn(function);
    llvm::erase_if(calls, [&](const llvm::CallBase* call) {
      return llvm::isa<llvm::IntrinsicInst>(call) || !IsInTailPosition(*call) ||
             llvm::cast<llvm::CallInst>(call)->isNoTailCall() || call->isMustTailCall() ||
             (call->isTailCall() && IsBeforeReturn(*call)) || !MayRecur(*call);
    });
    return calls;
  }

  // A local variable whose address a helper might keep rules out a jump. Clang inlines the helper;
  // it is enough to show that it keeps nothing.
  void MarkUncapturedArguments(llvm::Function& caller) {
    for (llvm::CallBase* call : CallsIn(caller)) {
      llvm::Function* callee = call->getCalledFunction();
      const auto may_escape = [&](const llvm::Use& argument) {
        return argument->getType()->isPointerTy() &&
               !call->doesNotCapture(argument.getOperandNo()) &&
               (IsOnStack(argument) || helpers_.contains(&caller));
      };
      if (callee == nullptr || !callee->hasExactDefinition() || callee->hasOptNone() ||
          !HasUsualFrame(*callee) || llvm::none_of(call->args(), may_escape) ||
          !helpers_.insert(callee).second) {
        continue;
      }
      Run(llvm::SROAPass(llvm::SROAOptions::PreserveCFG), *callee);
      MarkUncapturedArguments(*callee);
      for (llvm::Argument& argument : callee->args()) {
        if (argument.getType()->isPointerTy() &&
            !llvm::PointerMayBeCaptured(&argument, /*ReturnCaptures=*/true)) {
          argument.addAttr(
              llvm::Attribute::getWithCaptureInfo(callee->getContext(), llvm::CaptureInfo::none()));
        }
      }
    }
  }

  llvm::FunctionAnalysisManager& analyses_;
  llvm::SmallPtrSet<const llvm::Function*, 8> helpers_;
};

}  // namespace

bool IsOnStack(const llvm::Value* value) {
  return value->getType()->isPointerTy() &&
         llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(value));
}

bool NeedsRealignment(const llvm::AllocaInst& slot) {
  const llvm::MaybeAlign stack = slot.getDataLayout().getStackAlignment();
  return stack && slot.getAlign() > *stack;
}

bool IsInTailPosition(const llvm::CallBase& call) {
  const auto is_in_frame = [&](const llvm::Use& argument) {
    return IsOnStack(argument) && !call.isByValArgument(argument.getOperandNo());
  };
  return call.isMustTailCall() ||
         (OnlyReturnFollows(call) && llvm::none_of(call.args(), is_in_frame));
}

bool BecomesJump(const llvm::CallBase& call) {
  if (call.isMustTailCall()) return true;
  return call.isTailCall() && !IsRuledOutByBackEnd(call) &&
         !call.getCaller()->getFnAttribute("disable-tail-calls").getValueAsBool() &&
         HasRoomForArguments(call);
}

bool IsSureJump(const llvm::CallBase& call) {
  if (call.isMustTailCall()) return true;
  const llvm::Function& caller = *call.getCaller();
  const auto is_plain = [](llvm::CallingConv::ID convention) {
    return convention == llvm::CallingConv::C || convention == llvm::CallingConv::Fast;
  };
  const auto is_in_memory = [](const llvm::AttributeList& attributes) {
    return attributes.hasAttrSomewhere(llvm::Attribute::StructRet) ||
           attributes.hasAttrSomewhere(llvm::Attribute::ByVal);
  };
  const auto is_extended_alike = [&](llvm::Attribute::AttrKind kind) {
    return !caller.hasRetAttribute(kind) ||
           (call.hasRetAttr(kind) && call.getType() == caller.getReturnType());
  };
  return BecomesJump(call) && !caller.isVarArg() &&
         (call.getCallingConv() == caller.getCallingConv() ||
          (is_plain(call.getCallingConv()) && is_plain(caller.getCallingConv()))) &&
         !is_in_memory(call.getAttributes()) && !is_in_memory(caller.getAttributes()) &&
         !call.getType()->isX86_FP80Ty() && is_extended_alike(llvm::Attribute::ZExt) &&
         is_extended_alike(llvm::Attribute::SExt) && !call.getFunctionType()->isVarArg() &&
         StackWords(*call.getFunctionType(), call.getAttributes(), *caller.getParent()) == 0;
}

bool LeavesModule(const llvm::CallBase& call) {
  if (call.isInlineAsm() || call.doesNotReturn()) return false;
  const llvm::Function* callee = CalleeOf(call);
  if (callee == nullptr || callee->isInterposable()) return true;
  return callee->isDeclarationForLinker() && !callee->isIntrinsic() &&
         !call.hasFnAttr(llvm::Attribute::NoCallback) && LibraryOf(*callee) == Library::kNone;
}

bool MayRecur(const llvm::CallBase& call) {
  llvm::SmallSetVector<const llvm::CallBase*, 8> chain;
  llvm::SmallPtrSet<const llvm::Function*, 8> entered;
  chain.insert(&call);
  for (size_t i = 0; i < chain.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    llvm::Function* callee = CalleeOf(*chain[i]);
    if (LeavesModule(*chain[i]) || callee == call.getCaller()) return true;
    if (callee == nullptr || !entered.insert(callee).second) continue;
    for (const llvm::CallBase* next : CallsIn(*callee)) {
      if (IsInTailPosition(*next)) chain.insert(next);
    }
  }
  return false;
}

bool InliningRulesOutJump(const llvm::CallBase& call) {
  return BringsEscapingVariable(*call.getCalledFunction()) && PrecedesJump(call);
}

bool JumpNeedsInlining(const llvm::CallBase& call) {
  return OnlyReturnFollows(call) && (!IsInTailPosition(call) || !HasRoomForArguments(call)) &&
         MayRecur(call);
}

bool CaptureRulesOutJump(const llvm::CallBase& call) {
  const auto is_captured = [&](const llvm::Use& argument) {
    return IsOnStack(argument) && !call.doesNotCapture(argument.getOperandNo());
  };
  return llvm::any_of(call.args(), is_captured) && PrecedesJump(call);
}

void KeepJumps(llvm::Module& module, llvm::FunctionAnalysisManager& analyses) {
  JumpKeeper keeper(analyses);
  for (llvm::Function& function : module) {
    if (!function.isDeclarationForLinker() && !function.hasOptNone() &&
        !function.isPresplitCoroutine() && !function.hasFnAttribute(llvm::Attribute::Naked) &&
        !function.getFnAttribute("disable-tail-calls").getValueAsBool()) {
      keeper.Keep(function);
    }
  }
}

}  // namespace passgym::service
