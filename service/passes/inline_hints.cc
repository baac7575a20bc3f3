#include "service/passes/inline_hints.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>

#include "service/passes/contract/required_inlining.h"
#include "service/passes/contract/tail_calls.h"

namespace passgym::service {
namespace {

// A large frame would be paid for at each level of a recursion, and one that has to be realigned
// rules out a jump.
bool HasModestFrame(const llvm::Function& function) {
  uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : instructions(function)) {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (slot == nullptr) continue;
    const auto size = slot->getAllocationSize(function.getDataLayout());
    if (!size || NeedsRealignment(*slot)) return false;
    bytes += size->getKnownMinValue();
  }
  return bytes <= kLargestInlinedFrame;
}

bool BringsModestFrames(llvm::Function& callee) {
  FunctionGroup alone;
  alone.insert(&callee);
  return std::ranges::all_of(WithCallees(alone),
                             [](const llvm::Function* each) { return HasModestFrame(*each); });
}

// The direct calls to defined functions that are among the sites.
std::vector<llvm::CallBase*> CallsAmong(const SiteSet& sites, llvm::Module& module) {
  std::vector<llvm::CallBase*> calls;
  for (llvm::Function& caller : module) {
    llvm::SmallDenseMap<const llvm::Function*, int> counts;
    for (llvm::CallBase* call : CallsIn(caller)) {
      const llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration()) continue;
      if (sites.Has(plan::Site{plan::PipelineName(caller.getName()),
                               plan::PipelineName(callee->getName()), ++counts[callee]}))
        calls.push_back(call);
    }
  }
  return calls;
}

}  // namespace

// LLVM skips these tests for a call that is marked `alwaysinline`.
bool MayInline(llvm::CallBase& call, llvm::Function& callee,
               llvm::FunctionAnalysisManager& analyses) {
  llvm::Function& caller = *call.getCaller();
  const llvm::TargetLibraryInfo library = analyses.getResult<llvm::TargetLibraryAnalysis>(callee);
  const auto agree_on = [&](llvm::StringRef name) {
    return caller.getFnAttribute(name) == callee.getFnAttribute(name);
  };
  return &caller != &callee && !call.isNoInline() && !callee.isInterposable() &&
         !caller.hasOptNone() &&
         (!HasOwnSection(callee) || callee.getSection() == caller.getSection()) &&
         agree_on("target-cpu") && agree_on("target-features") && agree_on("no-builtins") &&
         caller.nullPointerIsDefined() == callee.nullPointerIsDefined() &&
         llvm::AttributeFuncs::areInlineCompatible(caller, callee) && !IsPartOfCaller(&call) &&
         analyses.getResult<llvm::TargetIRAnalysis>(caller).areInlineCompatible(&caller, &callee) &&
         analyses.getResult<llvm::TargetLibraryAnalysis>(caller).areInlineCompatible(
             library, /*AllowCallerSuperset=*/true) &&
         BringsModestFrames(callee) && !InliningRulesOutJump(call);
}

bool MayStayOutOfLine(const llvm::Function& callee, const FunctionGroup& required) {
  // Without a body of its own in this object, a call might not link.
  if (callee.isDeclarationForLinker() || required.contains(&callee)) return false;
  // Its assembly may need an argument to be a constant.
  if (SeesItsFrame(callee)) return false;
  // passgym-conform could not make it private, so the call might bind to another file's code.
  const bool stays_visible =
      !callee.hasLocalLinkage() && (!callee.isDiscardableIfUnused() || callee.hasAddressTaken());
  return !stays_visible || !callee.hasFnAttribute(llvm::Attribute::AlwaysInline);
}

std::optional<AlwaysInlinePass> AlwaysInlinePass::Parse(llvm::StringRef names) {
  return AlwaysInlinePass{.sites = SiteSet(names)};
}

llvm::PreservedAnalyses AlwaysInlinePass::run(llvm::Module& module,
                                              llvm::ModuleAnalysisManager& analyses) const {
  auto& of_functions =
      analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
  std::vector<llvm::CallBase*> calls = CallsAmong(sites, module);
  for (llvm::Function& callee : module) {
    if (!callee.isDeclaration() && sites.Has(callee)) llvm::append_range(calls, CallsTo(callee));
  }
  for (llvm::CallBase* call : calls) {
    llvm::Function* callee = call->getCalledFunction();
    if (callee != nullptr && MayInline(*call, *callee, of_functions))
      call->addFnAttr(llvm::Attribute::AlwaysInline);
  }
  return llvm::PreservedAnalyses::none();
}

std::optional<NeverInlinePass> NeverInlinePass::Parse(llvm::StringRef names) {
  return NeverInlinePass{.sites = SiteSet(names)};
}

llvm::PreservedAnalyses NeverInlinePass::run(llvm::Module& module,
                                             llvm::ModuleAnalysisManager& /*analyses*/) const {
  const FunctionGroup required = MustBeInlined(module);
  for (llvm::CallBase* call : CallsAmong(sites, module)) {
    if (!MayStayOutOfLine(*call->getCalledFunction(), required) || JumpNeedsInlining(*call))
      continue;
    call->removeFnAttr(llvm::Attribute::AlwaysInline);
    call->setIsNoInline();
  }
  for (llvm::Function& callee : module) {
    if (!sites.Has(callee) || !MayStayOutOfLine(callee, required) ||
        llvm::any_of(CallsTo(callee), [](const auto* call) { return JumpNeedsInlining(*call); }))
      continue;
    callee.removeFnAttr(llvm::Attribute::AlwaysInline);
    callee.addFnAttr(llvm::Attribute::NoInline);
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
