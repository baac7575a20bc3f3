#include "service/passes/contract/guarded_passes.h"

#include <array>

#include <llvm/IR/AttributeMask.h>
#include <llvm/Transforms/IPO/PartialInlining.h>
#include <llvm/Transforms/Scalar/LoopInterchange.h>

#include "service/passes/contract/functions.h"
#include "service/passes/contract/loop_nests.h"
#include "service/passes/contract/merge_functions.h"

namespace passgym::service {
namespace {

// NOLINTBEGIN(readability-identifier-naming): LLVM calls `run`.

struct FunctionGuard {
  llvm::StringRef pass;
  bool (*prepare)(llvm::Function& function);  // False if the pass must not run.
  llvm::StringRef obstacle;
};

// gvn-hoist keeps those of one of the calls that it merges, which may hold in one branch alone.
bool DropFactsOfCalls(llvm::Function& function) {
  llvm::AttributeMask facts = llvm::AttributeFuncs::getUBImplyingAttributes();
  for (const auto kind : {llvm::Attribute::Range, llvm::Attribute::NonNull,
                          llvm::Attribute::Alignment, llvm::Attribute::NoFPClass}) {
    facts.addAttribute(kind);
  }
  for (llvm::CallBase* call : CallsIn(function)) {
    if (call->mayWriteToMemory()) continue;
    call->removeRetAttrs(facts);
    for (unsigned i = 0; i < call->arg_size(); ++i) {
      if (!call->isPassPointeeByValueArgument(i)) call->removeParamAttrs(i, facts);
    }
  }
  return true;
}

bool HasOnlyStaticAllocas(llvm::Function& function) {
  return llvm::all_of(instructions(function), [](const llvm::Instruction& instruction) {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    return slot == nullptr || slot->isStaticAlloca();
  });
}

// The vectoriser leaves a last trip to scalar code, so as not to load past a gap at the end. In a
// loop that tests first, that trip is only the test. For size it leaves no trip, and no gap.
bool TestsLoopsLast(llvm::Function& function) {
  if (function.hasOptSize()) return true;
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  return llvm::all_of(loops.getLoopsInPreorder(), [](const llvm::Loop* loop) {
    return !loop->isInnermost() || loop->isRotatedForm();
  });
}

// As with -fveclib, whose functions round otherwise.
bool HasVectorMaths(llvm::Function& function) {
  return llvm::any_of(CallsIn(function), [](const llvm::CallBase* call) {
    return call->hasFnAttr("vector-function-abi-variant");
  });
}

constexpr auto kFunctionGuards = std::to_array<FunctionGuard>({
    {"gvn-hoist", DropFactsOfCalls},
    {"loop-vectorize",
     [](llvm::Function& function) {
       return TestsLoopsLast(function) && !FlushesVectorFloats(function) &&
              !HasVectorMaths(function);
     },
     "it has a loop that is not rotated, or floats that vectors would round otherwise"},
    {"sink", HasOnlyStaticAllocas, "it has an array of variable length"},
    {"scalarizer", [](llvm::Function& function) { return !FlushesVectorFloats(function); },
     "its floats would round otherwise outside NEON"},
    {"mergereturn",
     [](llvm::Function& function) {
       return llvm::none_of(CallsIn(function), std::mem_fn(&llvm::CallBase::isMustTailCall));
     },
     "it has a call that must be a jump"},
});

struct GuardedFunctionPass : llvm::PassInfoMixin<GuardedFunctionPass> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    if (guard->prepare(function)) return passes.run(function, analyses);
    context->NoteLeftOut(guard->pass, {function.getName().str()}, guard->obstacle);
    return llvm::PreservedAnalyses::all();
  }

  const FunctionGuard* guard;
  PassContext* context;
  llvm::FunctionPassManager passes;
};

struct GuardedInterchange : llvm::PassInfoMixin<GuardedInterchange> {
  llvm::PreservedAnalyses run(llvm::LoopNest& nest, llvm::LoopAnalysisManager& analyses,
                              llvm::LoopStandardAnalysisResults& results,
                              llvm::LPMUpdater& updater) const {
    if (nest.getNestDepth() < 2) return llvm::PreservedAnalyses::all();
    if (MayInterchange(nest.getOutermostLoop(), results.SE, results.AA))
      return llvm::LoopInterchangePass().run(nest, analyses, results, updater);
    context->NoteLeftOut("loop-interchange", {nest.getParent()->getName().str()},
                         "the trips of a nest are not proved to be free of order");
    return llvm::PreservedAnalyses::all();
  }

  PassContext* context;
};

struct GuardedMerging : llvm::PassInfoMixin<GuardedMerging> {
  llvm::PreservedAnalyses run(llvm::Module& module,
                              llvm::ModuleAnalysisManager& /*analyses*/) const {
    MergeAlikeFunctions(module, *context);
    return llvm::PreservedAnalyses::none();
  }

  PassContext* context;
};

// The part that it splits off is a plain function, in the usual section.
struct GuardedPartialInliner : llvm::PassInfoMixin<GuardedPartialInliner> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    std::vector<llvm::WeakVH> spared;
    for (llvm::Function& function : module) {
      const bool is_plain = !HasOwnSection(function) && HasUsualFrame(function) &&
                            !HasPrescribedCode(function) && !SeesItsFrame(function);
      if (is_plain || function.isDeclaration() ||
          function.hasFnAttribute(llvm::Attribute::NoInline))
        continue;
      function.addFnAttr(llvm::Attribute::NoInline);
      spared.emplace_back(&function);
    }
    llvm::PartialInlinerPass().run(module, analyses);
    for (const llvm::WeakVH& function : spared) {
      if (function != nullptr)
        llvm::cast<llvm::Function>(function)->removeFnAttr(llvm::Attribute::NoInline);
    }
    return llvm::PreservedAnalyses::none();
  }
};

// The judge finds a function of the reference's by its name.
struct KeepNames : llvm::PassInfoMixin<KeepNames> {
  static llvm::PreservedAnalyses run(llvm::Module& module,
                                     llvm::ModuleAnalysisManager& /*analyses*/) {
    for (llvm::Function& function : module) {
      if (function.hasLocalLinkage() && function.hasName())
        function.addFnAttr(kStrippedName, function.getName());
    }
    return llvm::PreservedAnalyses::all();
  }
};

// NOLINTEND(readability-identifier-naming)

}  // namespace

bool AddGuardedPass(llvm::StringRef pass, llvm::PassBuilder& builder, PassContext& context,
                    llvm::ModulePassManager& passes) {
  llvm::FunctionPassManager inner;
  if (pass == "mergefunc") {
    passes.addPass(GuardedMerging{.context = &context});
  } else if (pass == "partial-inliner") {
    passes.addPass(GuardedPartialInliner());
  } else if (pass == "strip" || pass == "strip-nondebug") {
    passes.addPass(KeepNames());
    llvm::cantFail(builder.parsePassPipeline(passes, pass));
  } else if (AddGuardedPass(pass, builder, context, inner)) {
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(inner)));
  } else {
    return false;
  }
  return true;
}

bool AddGuardedPass(llvm::StringRef pass, llvm::PassBuilder& builder, PassContext& context,
                    llvm::FunctionPassManager& passes) {
  if (llvm::LoopPassManager inner; AddGuardedPass(pass, context, inner)) {
    passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(inner)));
    return true;
  }
  const auto* guard =
      std::ranges::find(kFunctionGuards, pass.split('<').first, &FunctionGuard::pass);
  GuardedFunctionPass guarded{
      .guard = guard, .context = &context, .passes = llvm::FunctionPassManager()};
  if (guard == kFunctionGuards.end() ||
      llvm::errorToBool(builder.parsePassPipeline(guarded.passes, pass))) {
    return false;
  }
  passes.addPass(std::move(guarded));
  return true;
}

bool AddGuardedPass(llvm::StringRef pass, PassContext& context, llvm::LoopPassManager& passes) {
  if (pass == "loop-interchange") passes.addPass(GuardedInterchange{.context = &context});
  return pass == "loop-interchange";
}

bool FlushesVectorFloats(const llvm::Function& function) {
  const llvm::Triple& triple = function.getParent()->getTargetTriple();
  return (triple.isARM() || triple.isThumb()) &&
         llvm::any_of(instructions(function), [](const llvm::Instruction& instruction) {
           return llvm::isa<llvm::FPMathOperator, llvm::CastInst>(instruction) &&
                  llvm::any_of(instruction.operand_values(), [](const llvm::Value* operand) {
                    return operand->getType()->getScalarType()->isFloatTy();
                  });
         });
}

bool MayFlushOnceUnrolled(llvm::Function& function) {
  const llvm::Triple& triple = function.getParent()->getTargetTriple();
  if (!triple.isARM() && !triple.isThumb()) return false;
  FunctionGroup alone;
  alone.insert(&function);
  return llvm::any_of(llvm::make_pointee_range(WithCallees(alone)), FlushesVectorFloats);
}

// The vectorisers pass over a function with this attribute.
void KeepFloatsOffNeon(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (FlushesVectorFloats(function)) function.addFnAttr(llvm::Attribute::NoImplicitFloat);
  }
}

}  // namespace passgym::service
