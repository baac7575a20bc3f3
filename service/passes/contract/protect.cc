#include "service/passes/contract/protect.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "plan/judge.h"
#include "service/passes/contract/floats.h"
#include "service/passes/contract/guarded_passes.h"
#include "service/passes/contract/private_copies.h"
#include "service/passes/contract/required_inlining.h"
#include "service/passes/contract/traits_of.h"

namespace passgym {
namespace {

using Extent = Reference::Extent;

bool CrossesSections(const llvm::CallBase* call) {
  const llvm::Function* callee = CalleeOf(*call);
  return callee != nullptr && !callee->isDeclaration() && !call->isNoInline() &&
         callee->getSection() != call->getCaller()->getSection();
}

// Whether a check, or the section that code runs in, may depend on what the reference inlines.
bool DependsOnInlining(llvm::Function& function) {
  return AsksForSize(function) ||
         (HasOwnSection(function) && llvm::any_of(CallsIn(function), CrossesSections));
}

FunctionGroup FunctionsNamed(const std::vector<std::string>& names, llvm::Module& module) {
  FunctionGroup functions;
  for (const std::string& name : names) {
    if (llvm::Function* function = module.getFunction(name)) functions.insert(function);
  }
  return functions;
}

// The entries that lack one of the reference's checks, or leave a section that it stays in.
FunctionGroup FallingShort(const plan::Traits& reference, llvm::Module& module) {
  std::vector<std::string> names;
  for (const auto& [trait] : plan::Breaches(reference, TraitsOf(module))) {
    const bool is_size_check =
        trait.kind == plan::Trait::Kind::kCheck && trait.detail.starts_with("__");
    if (is_size_check || trait.kind == plan::Trait::Kind::kLeavesSection)
      names.push_back(trait.symbol);
  }
  return FunctionsNamed(names, module);
}

// The entries, and the functions that a buffer passes through on its way to a check.
FunctionGroup OnWayToChecks(FunctionGroup entries) {
  const FunctionGroup reached = WithCallees(entries);
  FunctionGroup asking;
  for (llvm::Function* function : reached) {
    if (AsksForSize(*function) || function->getReturnType()->isPointerTy()) asking.insert(function);
  }
  for (llvm::Function* function : WithCallers(asking)) {
    if (reached.contains(function)) entries.insert(function);
  }
  return entries;
}

// Inlining would move the code out of its section.
void KeepCallsIntoSections(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!HasOwnSection(function)) continue;
    for (llvm::CallBase* call : CallsTo(function)) {
      if (CrossesSections(call) && !call->hasFnAttr(llvm::Attribute::AlwaysInline))
        call->setIsNoInline();
    }
  }
}

// The vectorisers pass over a function with this attribute.
void KeepFloatsOffNeon(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (FlushesVectorFloats(function)) function.addFnAttr(llvm::Attribute::NoImplicitFloat);
  }
}

// Gives the reference's own passes to those functions, and only those, where they show a constant
// or a size that matters. Which those are is tried on a copy.
void FollowReference(const Reference& reference, llvm::Module& module, bool watches_floats) {
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  FloatGuard floats(*copy);
  if (watches_floats) floats.Watch();
  reference.Run(*copy);
  reference.RunOn(WithCallees(WithCallers(FunctionsNamed(floats.Folded(), module))), Extent::kAll);

  const plan::Traits wanted = TraitsOf(*copy);
  reference.RunOn(OnWayToChecks(FallingShort(wanted, module)), Extent::kInlining);
  for (const Extent extent : {Extent::kInlining, Extent::kAll})
    reference.RunOn(WithCallees(WithCallers(FallingShort(wanted, module))), extent);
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
                     .out_of_line = FunctionSet(functions)};
}

llvm::PreservedAnalyses ProtectPass::run(llvm::Module& module,
                                         llvm::ModuleAnalysisManager& analyses) const {
  const auto forget_analyses = [&] {
    analyses.invalidate(module, llvm::PreservedAnalyses::none());
  };
  forget_analyses();
  CopyInlineDefinitions(module, out_of_line);
  InlineRequiredPass::run(module, analyses);
  forget_analyses();

  FloatGuard floats(module);
  const auto at_risk = [&] {
    return keeps_floats ? floats.AtRisk() : std::vector<llvm::CallBase*>();
  };
  FunctionGroup with_floats;
  for (llvm::CallBase* call : at_risk()) with_floats.insert(call->getCaller());
  for (llvm::Function* function : with_floats) FoldWhatIsInSight(*function, analyses);
  forget_analyses();

  const bool has_floats = !with_floats.empty() && !at_risk().empty();
  if (has_floats || llvm::any_of(module, DependsOnInlining))
    FollowReference(reference, module, has_floats);
  if (has_floats) {
    for (llvm::CallBase* call : at_risk()) floats.Pin(*call);
  }
  KeepCallsIntoSections(module);
  if (keeps_floats && reference.context->Sets("slp-threshold")) KeepFloatsOffNeon(module);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym
