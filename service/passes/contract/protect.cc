#include "service/passes/contract/protect.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "plan/judge.h"
#include "service/passes/contract/excess_precision.h"
#include "service/passes/contract/floats.h"
#include "service/passes/contract/guarded_passes.h"
#include "service/passes/contract/helpers.h"
#include "service/passes/contract/library_calls.h"
#include "service/passes/contract/object_sizes.h"
#include "service/passes/contract/preemption.h"
#include "service/passes/contract/private_copies.h"
#include "service/passes/contract/reference_jumps.h"
#include "service/passes/contract/required_inlining.h"
#include "service/passes/contract/traits_of.h"

namespace passgym::service {
namespace {

using Extent = Reference::Extent;
using Kind = plan::Trait::Kind;

bool CrossesSections(const llvm::CallBase* call) {
  const llvm::Function* callee = CalleeOf(*call);
  return callee != nullptr && !callee->isDeclaration() && !call->isNoInline() &&
         callee->getSection() != call->getCaller()->getSection();
}

FunctionGroup FunctionsNamed(const std::vector<std::string>& names, llvm::Module& module) {
  FunctionGroup functions;
  for (const std::string& name : names) {
    if (llvm::Function* function = module.getFunction(name)) functions.insert(function);
  }
  return functions;
}

// The entries that lack one of the reference's checks of a size.
FunctionGroup LackingChecks(const plan::Traits& reference, llvm::Module& module) {
  std::vector<std::string> names;
  for (const auto& [trait] : plan::Breaches(reference, TraitsOf(module))) {
    if (trait.kind == Kind::kCheck && trait.detail.starts_with("__")) names.push_back(trait.symbol);
  }
  return FunctionsNamed(names, module);
}

// Any pass, or a mark for size, decides whether such a function calls a helper of the back end's.
void FollowReferenceInSections(const Reference& reference, llvm::Module& module) {
  FunctionGroup functions;
  for (llvm::Function& function : module) {
    if (HasOwnSection(function) && !function.isDeclaration()) functions.insert(&function);
  }
  reference.RunOn(WithCallees(functions), Extent::kAll);
  for (llvm::Function& function : module) {
    if (HasOwnSection(function) && !function.isDeclaration()) reference.Mark(function);
  }
}

// Inlining would move the code out of its section.
void KeepCallsIntoSections(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!HasOwnSection(function)) continue;
    // A call through a pointer may yet become direct.
    if (function.hasAddressTaken() && !function.isDeclaration() &&
        !function.hasFnAttribute(llvm::Attribute::AlwaysInline))
      function.addFnAttr(llvm::Attribute::NoInline);
    for (llvm::CallBase* call : CallsTo(function)) {
      if (CrossesSections(call) && !call->hasFnAttr(llvm::Attribute::AlwaysInline))
        call->setIsNoInline();
    }
  }
}

// Gives the reference's own passes to those functions, and only those, where they show a constant
// or a size that matters. Which those are is tried on a copy.
void FollowReferenceToConstants(const Reference& reference, llvm::Module& module,
                                bool watches_floats) {
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  FloatGuard floats(*copy);
  if (watches_floats) floats.Watch();
  reference.Run(*copy);
  if (watches_floats)
    reference.RunOn(WithCallees(WithCallers(FunctionsNamed(floats.Folded(), module))),
                    Extent::kAll);
  if (llvm::any_of(module, AsksForSize)) {
    reference.RunOn(GainingChecks(module, *copy), Extent::kInlining);
    reference.RunOn(WithCallees(WithCallers(LackingChecks(TraitsOf(*copy), module))), Extent::kAll);
  }
}

}  // namespace

std::optional<ProtectPass> ProtectPass::Parse(llvm::StringRef parameters,
                                              const PassContext& context) {
  auto [name, functions] = parameters.split('|');
  const bool keeps_floats = !name.consume_back(";fast-math");
  const std::optional<llvm::OptimizationLevel> level = LevelNamed(name);
  if (!level) return std::nullopt;
  return ProtectPass{.reference = {*level, &context},
                     .keeps_floats = keeps_floats,
                     .out_of_line = SiteSet(functions)};
}

llvm::PreservedAnalyses ProtectPass::run(llvm::Module& module,
                                         llvm::ModuleAnalysisManager& analyses) const {
  const auto forget_analyses = [&] {
    analyses.invalidate(module, llvm::PreservedAnalyses::none());
  };
  forget_analyses();
  if (IsUnguarded(module)) module.getNamedMetadata(kUnguarded)->eraseFromParent();
  SettleBindings(module, reference, known_bindings);
  NoteLevelForHelpers(module, reference);
  CopyInlineDefinitions(module, out_of_line);
  InlineRequiredPass::run(module, analyses);
  forget_analyses();

  FloatGuard floats(module);
  // A pin would be a change to the reference's code, which the x87 does not allow.
  const bool pins_floats = keeps_floats && llvm::none_of(module, HasExcessPrecision);
  const auto at_risk = [&] {
    return pins_floats ? floats.AtRisk() : std::vector<llvm::CallBase*>();
  };
  FunctionGroup with_floats;
  for (llvm::CallBase* call : at_risk()) with_floats.insert(call->getCaller());
  for (llvm::Function* function : with_floats) FoldWhatIsInSight(*function, analyses);
  forget_analyses();

  const bool has_floats =
      pins_floats && ((!with_floats.empty() && !at_risk().empty()) || !floats.InSums().empty());
  if (has_floats || llvm::any_of(module, AsksForSize))
    FollowReferenceToConstants(reference, module, has_floats);
  FollowReferenceInSections(reference, module);
  FollowReferenceToJumps(reference, module);
  if (has_floats) {
    for (llvm::CallBase* call : floats.AtRisk()) floats.Pin(*call);
    for (llvm::CallBase* call : floats.InSums()) floats.Pin(*call);
  }
  KeepCallsIntoSections(module);
  KeepLibraryCallsAsWritten(module);
  if (keeps_floats && reference.context->Sets("slp-threshold")) KeepFloatsOffNeon(module);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
