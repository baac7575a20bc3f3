#include "service/passes/contract/reference_jumps.h"

#include <map>
#include <set>

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "service/passes/contract/diagnostic_listener.h"
#include "service/passes/contract/tail_calls.h"
#include "service/passes/pass_setup.h"

namespace passgym::service {
namespace {

// Which call of the source this is: the numbers of those that it was inlined through, and its own.
using CallChain = std::vector<unsigned>;

enum class JumpKind { kLikely, kSure, kLoop };
struct Jump {
  JumpKind kind;
  // Passes may copy a call, and leave some copies with more to follow.
  int other_copies = 0;
};
using Jumps = std::map<CallChain, Jump>;

// Gives each call its number as a line, which inlining extends to a chain. Returns the callers by
// number. Two calls that were merged would have no number, so none is.
std::vector<std::string> NumberCalls(llvm::Module& module) {
  llvm::StripDebugInfo(module);
  llvm::DIBuilder builder(module);
  llvm::DIFile* file = builder.createFile("calls", "");
  builder.createCompileUnit(llvm::dwarf::DW_LANG_C, file, "", /*isOptimized=*/true, "", 0);
  llvm::DISubroutineType* type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
  std::vector<std::string> callers(1);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.removeFnAttr("no-inline-line-tables");
    function.setSubprogram(builder.createFunction(file, "", "", file, 0, type, 0,
                                                  llvm::DINode::FlagZero,
                                                  llvm::DISubprogram::SPFlagDefinition));
    for (llvm::CallBase* call : CallsIn(function)) {
      if (llvm::isa<llvm::IntrinsicInst>(call)) continue;
      call->setDebugLoc(
          llvm::DILocation::get(module.getContext(), callers.size(), 0, function.getSubprogram()));
      call->setCannotMerge();
      callers.push_back(function.getName().str());
    }
  }
  builder.finalize();
  return callers;
}

CallChain ChainOf(const llvm::CallBase& call) {
  CallChain chain;
  for (const llvm::DILocation* at = call.getDebugLoc(); at != nullptr; at = at->getInlinedAt())
    chain.insert(chain.begin(), at->getLine());
  return chain;
}

// The call that the remark says is about to become a loop, if it says so.
const llvm::CallBase* EliminatedCall(const llvm::DiagnosticInfo& diagnostic) {
  const auto* remark = llvm::dyn_cast<llvm::OptimizationRemark>(&diagnostic);
  if (remark == nullptr || remark->getRemarkName() != "tailcall-recursion") return nullptr;
  for (const llvm::Instruction& instruction : llvm::reverse(*remark->getCodeRegion())) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && call->getCalledFunction() == call->getCaller()) return call;
  }
  return nullptr;
}

// Those that may recur.
Jumps JumpsOfReference(const Reference& reference, const llvm::Module& numbered) {
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(numbered);
  Jumps jumps;
  const DiagnosticListener listener(copy->getContext(), [&](const auto& diagnostic) {
    if (const llvm::CallBase* call = EliminatedCall(diagnostic))
      jumps[ChainOf(*call)] = {JumpKind::kLoop};
  });
  reference.Run(*copy);
  std::map<CallChain, int> others;
  for (llvm::Function& function : *copy) {
    for (const llvm::CallBase* call : CallsIn(function)) {
      if (!IsInTailPosition(*call)) {
        ++others[ChainOf(*call)];
      } else if (BecomesJump(*call) && MayRecur(*call)) {
        jumps.emplace(ChainOf(*call), IsSureJump(*call) ? JumpKind::kSure : JumpKind::kLikely);
      }
    }
  }
  for (auto& [chain, jump] : jumps) jump.other_copies = others[chain];
  return jumps;
}

void RunWithAnalyses(llvm::Module& module, llvm::function_ref<void(PassSetup&)> work) {
  const std::unique_ptr<llvm::TargetMachine> machine = MachineFor(module);
  PassContext unused;
  PassSetup setup(*machine, unused);
  work(setup);
}

// The functions on the way to each jump that KeepJumps alone would not make.
std::set<std::string> LackingJumps(const Jumps& jumps, const llvm::Module& numbered,
                                   const std::vector<std::string>& callers) {
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(numbered);
  RunWithAnalyses(*copy, [&](PassSetup& setup) { KeepJumps(*copy, setup.function_analyses); });
  std::multimap<CallChain, const llvm::CallBase*> calls;
  for (llvm::Function& function : *copy) {
    for (const llvm::CallBase* call : CallsIn(function)) {
      if (!llvm::isa<llvm::IntrinsicInst>(call)) calls.emplace(ChainOf(*call), call);
    }
  }
  std::set<std::string> names;
  for (const auto& [chain, jump] : jumps) {
    const JumpKind kind = jump.kind;
    // Where the reference has inlined, the copy may have several calls, one leading to the next.
    for (auto first = chain.begin(), last = first; last != chain.end();) {
      const auto [begin, end] = calls.equal_range({first, ++last});
      const bool is_whole = first == chain.begin() && last == chain.end();
      const auto is_last = [](const auto& entry) { return IsInTailPosition(*entry.second); };
      const bool has_same_copies =
          is_whole && kind != JumpKind::kLoop && std::any_of(begin, end, is_last) &&
          std::count_if(begin, end, std::not_fn(is_last)) == jump.other_copies;
      for (const auto& [part, call] : llvm::make_range(begin, end)) {
        const bool is_jump =
            is_whole && kind == JumpKind::kLikely ? BecomesJump(*call) : IsSureJump(*call);
        if (IsInTailPosition(*call) ? is_jump && kind != JumpKind::kLoop : has_same_copies)
          continue;
        names.insert(call->getCaller()->getName().str());
        for (const unsigned number : chain) names.insert(callers.at(number));
      }
      if (begin != end) first = last;
    }
  }
  return names;
}

// What clang does to every function before it inlines.
void Simplify(const FunctionGroup& functions, llvm::Module& module) {
  RunWithAnalyses(module, [&](PassSetup& setup) {
    llvm::FunctionPassManager passes;
    llvm::cantFail(setup.builder.parsePassPipeline(
        passes,
        "lower-expect,simplifycfg,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg"));
    for (llvm::Function* function : functions) passes.run(*function, setup.function_analyses);
  });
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

// Each takes more functions or more passes than the last.
enum class Remedy { kSimplify, kInlineChain, kInlineHelpers, kInlineAll, kAllPasses };

void Apply(Remedy remedy, const std::set<std::string>& names, const Reference& reference,
           llvm::Module& module) {
  using enum Reference::Extent;
  FunctionGroup functions;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && names.contains(function.getName().str()))
      functions.insert(&function);
  }
  switch (remedy) {
    case Remedy::kSimplify:
      return Simplify(functions, module);
    case Remedy::kInlineChain:
      return reference.RunOn(functions, kInlining);
    case Remedy::kInlineHelpers:
      return reference.RunOn(WithDirectCallees(functions), kInlining);
    case Remedy::kInlineAll:
      return reference.RunOn(WithCallees(functions), kInlining);
    case Remedy::kAllPasses:
      return reference.RunOn(WithCallees(WithCallers(functions)), kAll);
  }
}

bool MakesCallThatMatters(llvm::Function& function) {
  return llvm::any_of(CallsIn(function), [](const llvm::CallBase* call) {
    const llvm::Function* callee = CalleeOf(*call);
    return LeavesModule(*call) || (callee != nullptr && !callee->isDeclaration());
  });
}

}  // namespace

void FollowReferenceToJumps(const Reference& reference, llvm::Module& module) {
  using enum Remedy;
  if (llvm::none_of(module, MakesCallThatMatters)) return;
  const std::unique_ptr<llvm::Module> numbered = llvm::CloneModule(module);
  const std::vector<std::string> callers = NumberCalls(*numbered);
  const Jumps jumps = JumpsOfReference(reference, *numbered);
  if (jumps.empty()) return;
  for (const Remedy remedy : {kSimplify, kInlineChain, kInlineHelpers, kInlineAll, kAllPasses}) {
    const std::set<std::string> names = LackingJumps(jumps, *numbered, callers);
    if (names.empty()) return;
    Apply(remedy, names, reference, module);
    const DiagnosticListener silence(module.getContext());
    Apply(remedy, names, reference, *numbered);
  }
}

}  // namespace passgym::service
