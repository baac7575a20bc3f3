#include "service/passes/contract/protect.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "plan/judge.h"
#include "service/passes/contract/floats.h"
#include "service/passes/contract/guarded_passes.h"
#include "service/passes/contract/private_copies.h"
#include "service/passes/contract/required_inlining.h"
#include "service/passes/contract/traits_of.h"
#include "service/passes/pass_setup.h"

namespace passgym {
namespace {

using Extent = Reference::Extent;
using Kind = plan::Trait::Kind;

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
    const bool is_size_check = trait.kind == Kind::kCheck && trait.detail.starts_with("__");
    if (is_size_check || trait.kind == Kind::kLeavesSection) names.push_back(trait.symbol);
  }
  return FunctionsNamed(names, module);
}

// The functions whose jumps passgym-conform could not make without the reference's inlining.
FunctionGroup LackingJumps(const plan::Traits& reference, llvm::Module& module) {
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  const std::unique_ptr<llvm::TargetMachine> machine = MachineFor(module);
  PassContext unused;
  PassSetup setup(*machine, unused);
  llvm::ModulePassManager passes;
  llvm::cantFail(setup.builder.parsePassPipeline(
      passes, "function(sroa,instsimplify,simplifycfg),globaldce,passgym-conform"));
  passes.run(*copy, setup.module_analyses);
  std::vector<std::string> names;
  for (const auto& [trait] : plan::Breaches(reference, TraitsOf(*copy))) {
    if (llvm::is_contained({Kind::kJump, Kind::kMissedJump, Kind::kRecursion}, trait.kind))
      names.push_back(trait.symbol.substr(0, trait.symbol.find('\n')));
  }
  return FunctionsNamed(names, module);
}

FunctionGroup WithDirectCallees(const FunctionGroup& functions) {
  FunctionGroup all = functions;
  for (llvm::Function* function : functions) {
    for (const llvm::CallBase* call : CallsIn(*function)) {
      llvm::Function* callee = CalleeOf(*call);
      if (callee != nullptr && !callee->isDeclaration()) all.insert(callee);
    }
  }
  return all;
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

// Gives the reference's own passes to those functions, and only those, where they show a constant,
// a size or a jump that matters. Which those are is tried on a copy.
void FollowReference(const ProtectPass& pass, llvm::Module& module, bool watches_floats) {
  const Reference& reference = pass.reference;
  plan::Traits wanted;
  if (watches_floats || pass.known_reference == nullptr) {
    const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
    FloatGuard floats(*copy);
    if (watches_floats) floats.Watch();
    reference.Run(*copy);
    wanted = TraitsOf(*copy);
    if (watches_floats) {
      reference.RunOn(WithCallees(WithCallers(FunctionsNamed(floats.Folded(), module))),
                      Extent::kAll);
    }
  } else {
    wanted = *pass.known_reference;
  }

  // Each round takes more functions or more passes than the last, if any still fall short.
  const auto repair = [&](auto find, auto first_round) {
    FunctionGroup functions = find(wanted, module);
    reference.RunOn(first_round(functions), Extent::kInlining);
    for (const Extent extent : {Extent::kInlining, Extent::kAll}) {
      if (!functions.empty()) functions = find(wanted, module);
      reference.RunOn(WithCallees(extent == Extent::kAll ? WithCallers(functions) : functions),
                      extent);
    }
  };
  if (llvm::any_of(module, DependsOnInlining)) repair(FallingShort, OnWayToChecks);
  if (reference.InlinesMoreThan(module)) repair(LackingJumps, WithDirectCallees);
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
  if (IsUnguarded(module)) module.getNamedMetadata(kUnguarded)->eraseFromParent();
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

  const bool has_floats =
      keeps_floats && ((!with_floats.empty() && !at_risk().empty()) || !floats.InSums().empty());
  if (has_floats || reference.InlinesMoreThan(module) || llvm::any_of(module, DependsOnInlining))
    FollowReference(*this, module, has_floats);
  if (has_floats) {
    for (llvm::CallBase* call : floats.AtRisk()) floats.Pin(*call);
    for (llvm::CallBase* call : floats.InSums()) floats.Pin(*call);
  }
  KeepCallsIntoSections(module);
  if (keeps_floats && reference.context->Sets("slp-threshold")) KeepFloatsOffNeon(module);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym
