#include "service/passes/loop_hints.h"

#include <array>

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "service/passes/contract/loop_nests.h"
#include "service/passes/parameters.h"
#include "service/passes/specialize.h"

namespace passgym::service {
namespace {

constexpr unsigned kLargestValue = 1024;

struct Site {
  llvm::Loop& loop;
  llvm::ScalarEvolution& evolution;

  llvm::Function& function() const { return *loop.getHeader()->getParent(); }
  void Mark(const char* hint, unsigned value) const {
    llvm::addStringMetadataToLoop(&loop, hint, value);
  }
  void MarkIfInnermost(const char* hint, unsigned value) const {
    if (loop.isInnermost()) Mark(hint, value);
  }
};

bool IsExactFloat(const llvm::Value& value) {
  const auto* operation = llvm::dyn_cast<llvm::FPMathOperator>(&value);
  return operation != nullptr && !operation->hasAllowReassoc() &&
         !llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FCmpInst>(value);
}

bool FeedsItself(const llvm::PHINode& phi, const llvm::Loop& loop) {
  llvm::SetVector<const llvm::User*> users(phi.user_begin(), phi.user_end());
  for (size_t i = 0; i < users.size(); ++i) {
    if (loop.contains(llvm::cast<llvm::Instruction>(users[i])))
      users.insert_range(users[i]->users());
  }
  return users.contains(&phi);
}

// LLVM takes a width as leave to reorder a float sum. A hint that is not followed stays in the IR,
// where a later compiler may find it, so such a loop must get none. In memory, a sum is any float
// store that does not move with the loop.
bool MayHoldExactSum(const Site& site) {
  bool is_exact = false;
  bool may_carry = llvm::any_of(site.loop.getHeader()->phis(), [&](const llvm::PHINode& phi) {
    return phi.getType()->isFPOrFPVectorTy() && FeedsItself(phi, site.loop);
  });
  for (llvm::BasicBlock* block : site.loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      if (llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction) &&
          instruction.mayWriteToMemory()) {
        return true;
      }
      is_exact = is_exact || IsExactFloat(instruction);
      auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      if (store == nullptr || !store->getValueOperand()->getType()->isFPOrFPVectorTy()) continue;
      may_carry = may_carry || !site.evolution.hasComputableLoopEvolution(
                                   site.evolution.getSCEV(store->getPointerOperand()), &site.loop);
    }
  }
  return is_exact && may_carry;
}

// As -mno-gather -mno-scatter do.
void AvoidGathers(llvm::Function& function) {
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  if (!function.getParent()->getTargetTriple().isX86() || !features.contains("+avx2") ||
      features.contains("prefer-no-gather")) {
    return;
  }
  function.addFnAttr("target-features", features.str() + ",+prefer-no-gather,+prefer-no-scatter");
}

struct Hint {
  llvm::StringRef name;
  void (*apply)(const Site& site, unsigned value);
};

constexpr auto kHints = std::to_array<Hint>({
    {"width",
     [](const Site& s, unsigned n) {
       if (n == 1 || !MayHoldExactSum(s)) s.MarkIfInnermost("llvm.loop.vectorize.width", n);
     }},
    {"interleave",
     [](const Site& s, unsigned n) { s.MarkIfInnermost("llvm.loop.interleave.count", n); }},
    {"fold-tail", [](const Site& s,
                     unsigned n) { s.MarkIfInnermost("llvm.loop.vectorize.predicate.enable", n); }},
    {"distribute",
     [](const Site& s, unsigned n) { s.MarkIfInnermost("llvm.loop.distribute.enable", n); }},
    {"unroll",
     [](const Site& s, unsigned n) {
       s.MarkIfInnermost(n > 1 ? "llvm.loop.unroll.count" : "llvm.loop.unroll.disable", n);
     }},
    {"unroll-up-to",
     [](const Site& s, unsigned n) {
       const unsigned trips = s.evolution.getSmallConstantTripCount(&s.loop);
       if (trips > 0 && trips <= n) s.MarkIfInnermost("llvm.loop.unroll.full", 1);
     }},
    {"jam",
     [](const Site& s, unsigned n) {
       const std::vector<llvm::Loop*>& inner = s.loop.getSubLoops();
       if (inner.size() != 1 || !inner.front()->isInnermost()) return;
       // Some targets jam a nest that has no mark.
       const bool may_jam = MayJam(s.loop, s.evolution) || IsUnguarded(*s.function().getParent());
       s.Mark(may_jam ? "llvm.loop.unroll_and_jam.count" : "llvm.loop.unroll_and_jam.disable", n);
     }},
    {"bits", [](const Site& s,
                unsigned n) { s.function().addFnAttr("prefer-vector-width", std::to_string(n)); }},
    {"no-gather", [](const Site& s, unsigned /*n*/) { AvoidGathers(s.function()); }},
});

const Hint* FindHint(llvm::StringRef name) {
  const auto* hint = std::ranges::find(kHints, name, &Hint::name);
  return hint != kHints.end() ? hint : nullptr;
}

}  // namespace

std::optional<LoopHintsPass> LoopHintsPass::Parse(llvm::StringRef parameters) {
  LoopHintsPass pass;
  for (const llvm::StringRef parameter : Pieces(parameters, ';')) {
    const auto [name, text] = parameter.split('=');
    unsigned value = 1;
    if (name == "function") {
      pass.only = text;
    } else if (FindHint(name) == nullptr || (!text.empty() && text.getAsInteger(10, value)) ||
               value < 1 || value > kLargestValue) {
      return std::nullopt;
    } else {
      pass.hints.emplace_back(name, value);
    }
  }
  return pass.hints.empty() ? std::nullopt : std::optional(pass);
}

llvm::PreservedAnalyses LoopHintsPass::run(llvm::Function& function,
                                           llvm::FunctionAnalysisManager& analyses) const {
  // No case takes a general path, so nothing says that the hints would suit it.
  if (only.empty() ? function.hasFnAttribute(kHasVersions) : function.getName() != only) {
    return llvm::PreservedAnalyses::all();
  }
  auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
  for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
    for (const auto& [name, value] : hints) FindHint(name)->apply({*loop, evolution}, value);
  }
  // The target's cost model, which depends on the function's attributes, is never invalidated.
  analyses.clear(function, function.getName());
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
