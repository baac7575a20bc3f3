#include "service/passes/prepare.h"

#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "service/passes/contract/functions.h"

namespace passgym::service {
namespace {

using llvm::Attribute;

void DropLocalNames(llvm::Function& function) {
  for (llvm::Argument& argument : function.args()) argument.setName("");
  for (llvm::BasicBlock& block : function) {
    block.setName("");
    for (llvm::Instruction& instruction : block) instruction.setName("");
  }
}

// Clang writes these only when it optimises.
bool ShowsOptimisation(const llvm::Function& function) {
  const auto is_for_passes = [](const llvm::Instruction& instruction) {
    return instruction.hasMetadata(llvm::LLVMContext::MD_tbaa) ||
           instruction.isLifetimeStartOrEnd();
  };
  const llvm::DISubprogram* source = function.getSubprogram();
  return (source != nullptr && source->isOptimized()) ||
         function.hasAtLeastLocalUnnamedAddr() != function.hasGlobalUnnamedAddr() ||
         (function.isDeclaration() && function.hasOptSize() &&
          !function.hasFnAttribute(Attribute::Cold)) ||
         llvm::any_of(instructions(function), is_for_passes);
}

// -O0 puts noinline on every function that it can, even with -disable-O0-optnone.
bool IsFromO0(const llvm::Module& module) {
  const bool is_x86 = module.getTargetTriple().isX86();
  return llvm::all_of(module, [&](const llvm::Function& function) {
    if (ShowsOptimisation(function)) return false;
    if (function.isDeclaration() || function.hasFnAttribute(Attribute::AlwaysInline)) return true;
    const bool is_clangs = function.hasFnAttribute("no-trapping-math");
    // Prepared IR has minsize.
    return function.hasFnAttribute(Attribute::NoInline) && !function.hasOptSize() &&
           (function.hasFnAttribute("frame-pointer") || !HasUsualFrame(function) ||
            (function.hasOptNone() && !(is_clangs && is_x86)));
  });
}

// If some of the source's functions lack it, -O0 did not put it on the others. Those that clang
// makes up itself are not external, and never have it.
bool HasBlanketOptNone(const llvm::Module& module) {
  return llvm::all_of(module, [](const llvm::Function& function) {
    return function.isDeclaration() || !function.hasExternalLinkage() || function.hasOptNone() ||
           function.hasMinSize() || function.hasFnAttribute(Attribute::AlwaysInline) ||
           !HasUsualFrame(function);
  });
}

// -O0's noinline hides the source's own, so it stays wherever inlining could change behaviour.
bool MayNeedNoInline(const llvm::Function& function) {
  return !HasUsualFrame(function) || HasOwnSection(function) || SeesItsFrame(function);
}

}  // namespace

int PrepareModule(llvm::Module& module, plan::Goal goal) {
  // The bitcode reader does this by itself, but the text parser does not.
  module.setDataLayout(
      llvm::UpgradeDataLayoutString(module.getDataLayoutStr(), module.getTargetTriple().str()));
  const bool from_o0 = IsFromO0(module);
  const bool lifts_optnone = from_o0 && HasBlanketOptNone(module);
  int lifted = 0;
  for (llvm::Function& function : module) {
    DropLocalNames(function);
    if (function.isIntrinsic()) {  // opt -mcpu gives them these, which bitcode does not keep.
      function.removeFnAttr("target-cpu");
      function.removeFnAttr("target-features");
      continue;
    }
    if (from_o0 && !function.isDeclaration() && function.hasFnAttribute(Attribute::NoInline) &&
        (lifts_optnone || !function.hasOptNone())) {
      function.removeFnAttr(Attribute::OptimizeNone);
      if (!MayNeedNoInline(function)) function.removeFnAttr(Attribute::NoInline);
      ++lifted;
    }
    function.removeFnAttr(Attribute::OptimizeForDebugging);
    if (goal != plan::Goal::kSize || function.hasOptNone()) continue;
    function.addFnAttr(Attribute::MinSize);
    function.addFnAttr(Attribute::OptimizeForSize);
  }
  module.getContext().setDiscardValueNames(true);
  return lifted;
}

std::optional<PreparePass> PreparePass::Parse(llvm::StringRef parameters) {
  if (parameters == "speed") return PreparePass{.goal = plan::Goal::kSpeed};
  return parameters.empty() ? std::optional(PreparePass()) : std::nullopt;
}

llvm::PreservedAnalyses PreparePass::run(llvm::Module& module,
                                         llvm::ModuleAnalysisManager& /*analyses*/) const {
  PrepareModule(module, goal);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
