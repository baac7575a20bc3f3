#include "service/passes/prepare.h"

#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/Instruction.h>

namespace passgym {
namespace {

void DropLocalNames(llvm::Function& function) {
  for (llvm::Argument& argument : function.args()) argument.setName("");
  for (llvm::BasicBlock& block : function) {
    block.setName("");
    for (llvm::Instruction& instruction : block) instruction.setName("");
  }
}

// What -O0 leaves even with -disable-O0-optnone: a frame pointer and noinline on every function.
bool IsFromO0(const llvm::Module& module) {
  return llvm::all_of(module, [](const llvm::Function& function) {
    return function.isDeclaration() || function.hasFnAttribute(llvm::Attribute::AlwaysInline) ||
           (function.hasFnAttribute(llvm::Attribute::NoInline) && !function.hasOptSize() &&
            function.hasFnAttribute("frame-pointer"));
  });
}

}  // namespace

int PrepareModule(llvm::Module& module, Goal goal) {
  using llvm::Attribute;
  // The bitcode reader does this by itself, but the text parser does not.
  module.setDataLayout(
      llvm::UpgradeDataLayoutString(module.getDataLayoutStr(), module.getTargetTriple().str()));
  const bool from_o0 = IsFromO0(module);
  int lifted = 0;
  for (llvm::Function& function : module) {
    DropLocalNames(function);
    if (function.isIntrinsic()) {  // opt -mcpu gives them these, which bitcode does not keep.
      function.removeFnAttr("target-cpu");
      function.removeFnAttr("target-features");
      continue;
    }
    if (function.hasOptNone() ||
        (from_o0 && !function.isDeclaration() && function.hasFnAttribute(Attribute::NoInline))) {
      function.removeFnAttr(Attribute::OptimizeNone);
      function.removeFnAttr(Attribute::NoInline);
      ++lifted;
    }
    function.removeFnAttr(Attribute::OptimizeForDebugging);
    if (goal != Goal::kSize) continue;
    function.addFnAttr(Attribute::MinSize);
    function.addFnAttr(Attribute::OptimizeForSize);
  }
  module.getContext().setDiscardValueNames(true);
  return lifted;
}

std::optional<PreparePass> PreparePass::Parse(llvm::StringRef parameters) {
  if (parameters == "speed") return PreparePass{.goal = Goal::kSpeed};
  return parameters.empty() ? std::optional(PreparePass()) : std::nullopt;
}

llvm::PreservedAnalyses PreparePass::run(llvm::Module& module,
                                         llvm::ModuleAnalysisManager& /*analyses*/) const {
  PrepareModule(module, goal);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym
