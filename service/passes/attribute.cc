#include "service/passes/attribute.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace passgym {
namespace {

bool IsUsual(llvm::CallingConv::ID convention) {
  return convention == llvm::CallingConv::C || convention == llvm::CallingConv::Fast;
}

// On x86 a frame pointer shortens stack accesses, and spares the unwind table an entry for each
// push and pop. Inline assembly and other calling conventions may have their own use for it.
void KeepFramePointer(llvm::Function& function) {
  const auto may_take_it = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && (call->isInlineAsm() || !IsUsual(call->getCallingConv()));
  };
  if (llvm::none_of(instructions(function), may_take_it))
    function.addFnAttr("frame-pointer", "all");
}

// Tuning picks among the instructions that the function may use anyway.
void TuneFor(llvm::Function& function, llvm::StringRef cpu) {
  if (function.getParent()->getTargetTriple().isX86()) function.addFnAttr("tune-cpu", cpu);
}

// Some targets would no longer save the floating-point arguments of a variadic function.
void WithoutImplicitFloat(llvm::Function& function) {
  if (!function.isVarArg()) function.addFnAttr(llvm::Attribute::NoImplicitFloat);
}

void WithoutMinSize(llvm::Function& function) { function.removeFnAttr(llvm::Attribute::MinSize); }

}  // namespace

std::optional<AttributePass> AttributePass::Parse(llvm::StringRef name) {
  using F = llvm::Function;
  const auto change =
      llvm::StringSwitch<void (*)(F&)>(name)
          .Case("frame-pointer", KeepFramePointer)
          .Case("no-minsize", WithoutMinSize)
          .Case("no-jump-tables", [](F& f) { f.addFnAttr("no-jump-tables", "true"); })
          .Case("no-tail-calls", [](F& f) { f.addFnAttr("disable-tail-calls", "true"); })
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
  if (!IsUsual(function.getCallingConv())) return llvm::PreservedAnalyses::all();
  change(function);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym
