#include "service/passes/attribute.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include "service/passes/back_end_hints.h"
#include "service/passes/contract/functions.h"
#include "service/passes/contract/guarded_passes.h"
#include "service/passes/contract/reference.h"
#include "service/passes/contract/tail_calls.h"
#include "service/passes/inline_hints.h"
#include "service/passes/linked_calls.h"
#include "service/passes/machine_passes.h"
#include "service/passes/pass_gate.h"

namespace passgym::service {
namespace {

// On x86 a frame pointer shortens stack accesses, and spares the unwind table an entry for each
// push and pop. Inline assembly and other calling conventions may have their own use for it.
void KeepFramePointer(llvm::Function& function) {
  const auto may_take_it = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && (IsRealAssembly(*call) || !IsUsualConvention(call->getCallingConv()));
  };
  if (llvm::none_of(instructions(function), may_take_it))
    function.addFnAttr("frame-pointer", "all");
}

// Tuning picks among the instructions that the function may use anyway.
void TuneFor(llvm::Function& function, llvm::StringRef cpu) {
  if (function.getParent()->getTargetTriple().isX86()) function.addFnAttr("tune-cpu", cpu);
}

bool HasWideAtomic(const llvm::Function& function) {
  const llvm::DataLayout& layout = function.getDataLayout();
  return llvm::any_of(instructions(function), [&](const llvm::Instruction& instruction) {
    return instruction.isAtomic() && llvm::isa<llvm::LoadInst>(instruction) &&
           layout.getTypeStoreSize(instruction.getType()) > layout.getPointerSize();
  });
}

// Some targets would no longer save the floating-point arguments of a variadic function. Without
// vector registers, a wide atomic load is an exchange, which faults on constant data. Inlining
// hands the attribute on to callers, and brings callees' code under it.
void WithoutImplicitFloat(llvm::Function& function) {
  FunctionGroup alone;
  alone.insert(&function);
  const FunctionGroup callers = WithCallers(alone);
  if (llvm::none_of(callers, std::mem_fn(&llvm::Function::isVarArg)) &&
      llvm::none_of(llvm::make_pointee_range(WithCallees(callers)), HasWideAtomic)) {
    function.addFnAttr(llvm::Attribute::NoImplicitFloat);
  }
}

void WithoutMinSize(llvm::Function& function) { function.removeFnAttr(llvm::Attribute::MinSize); }

// Without minsize the inliner takes larger callees, and a recursion pays for their frames at each
// level.
void KeepLargeFramesOutOfRecursion(llvm::Function& function) {
  constexpr const char* kLimit = "inline-max-stacksize";
  FunctionGroup alone;
  alone.insert(&function);
  const FunctionGroup below = WithCallees(alone);
  const auto is_below = [&](llvm::CallBase* call) { return below.contains(call->getCaller()); };
  if (!function.hasFnAttribute(kLimit) && llvm::any_of(CallsTo(function), is_below))
    function.addFnAttr(kLimit, std::to_string(kLargestInlinedFrame));
}

// Call by call, since one that may recur has to stay a jump.
void WithoutTailCalls(llvm::Function& function, PassContext& context) {
  for (llvm::CallBase* base : CallsIn(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(base);
    if (call == nullptr || call->isMustTailCall() || !IsInTailPosition(*call)) continue;
    if (MayRecur(*call) && !IsUnguarded(*function.getParent())) {
      context.NoteLeftOut("no-tail-calls", {function.getName().str()},
                          "a call that may recur stays a jump");
    } else {
      call->setTailCallKind(llvm::CallInst::TCK_NoTail);
    }
  }
}

}  // namespace

std::optional<AttributePass> AttributePass::Parse(llvm::StringRef name, PassContext& context) {
  using F = llvm::Function;
  if (name == "no-tail-calls")
    return AttributePass{.change = [&context](F& f) { WithoutTailCalls(f, context); }};
  // In a section of its own, a function keeps the code that the reference gives it.
  const auto outside_sections = [](const auto& change) {
    return AttributePass{.change = [change](F& f) {
      if (!HasOwnSection(f)) change(f);
    }};
  };
  if (const auto hint = FindBackEndHint(name)) return outside_sections(hint);
  if (name == "save-restore") return outside_sections(ShareSavingOfRegisters);
  if (name == "reassign-registers")
    return outside_sections([](F& f) { f.addFnAttr(kReassignsRegisters); });
  if (name == "shorten-branches")
    return outside_sections([](F& f) { f.addFnAttr(kShortensBranches); });
  if (name.consume_front("skip-")) {
    return outside_sections(
        [attribute = (kSkipAttribute + name).str()](F& f) { f.addFnAttr(attribute); });
  }
  if (name == "minsize" || name.consume_front("level=")) {
    const auto level = LevelNamed(name == "minsize" ? "Oz" : name);
    if (!level) return std::nullopt;
    return outside_sections([level = *level](F& f) {
      if (MayFlushOnceUnrolled(f)) return;
      MarkForLevel(f, level);
      if (!f.hasMinSize()) KeepLargeFramesOutOfRecursion(f);
    });
  }
  const auto change =
      llvm::StringSwitch<void (*)(F&)>(name)
          .Case("frame-pointer", KeepFramePointer)
          .Case("no-minsize", WithoutMinSize)
          .Case("no-jump-tables", [](F& f) { f.addFnAttr("no-jump-tables", "true"); })
          .Case("no-red-zone", [](F& f) { f.addFnAttr(llvm::Attribute::NoRedZone); })
          .Case("no-float", WithoutImplicitFloat)
          .Case("tune=k8", [](F& f) { TuneFor(f, "k8"); })
          .Case("tune=slm", [](F& f) { TuneFor(f, "slm"); })
          .Default(nullptr);
  if (change == nullptr) return std::nullopt;
  return AttributePass{.change = change};
}

llvm::PreservedAnalyses AttributePass::run(llvm::Function& function,
                                           llvm::FunctionAnalysisManager& /*analyses*/) const {
  if (!HasUsualFrame(function)) return llvm::PreservedAnalyses::all();
  change(function);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
