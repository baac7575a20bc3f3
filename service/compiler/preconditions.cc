#include "service/compiler/preconditions.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace passgym::service {
namespace {

// Every cycle has an edge that does not lead further down the function.
bool MayHaveLoop(const llvm::Function& function) {
  llvm::BitVector passed(function.getMaxBlockNumber());
  for (const llvm::BasicBlock& block : function) {
    passed.set(block.getNumber());
    for (const llvm::BasicBlock* next : llvm::successors(&block)) {
      if (passed.test(next->getNumber())) return true;
    }
  }
  return false;
}

bool HasEntryAlloca(const llvm::Function& function) {
  return llvm::any_of(function.front(), llvm::IsaPred<llvm::AllocaInst>);
}

bool HasSwitch(const llvm::Function& function) {
  return llvm::any_of(function, [](const llvm::BasicBlock& block) {
    return llvm::isa<llvm::SwitchInst>(block.back());
  });
}

bool HasSeveralBlocks(const llvm::Function& function) {
  return &function.front() != &function.back();
}

struct Rule {
  std::string_view pass;
  Precondition precondition;
};

constexpr auto kRules = std::to_array<Rule>({
    {"loop", MayHaveLoop},
    {"loop-mssa", MayHaveLoop},
    {"lcssa", MayHaveLoop},
    {"loop-load-elim", MayHaveLoop},
    {"loop-simplify", MayHaveLoop},
    {"loop-unroll", MayHaveLoop},
    {"loop-vectorize", MayHaveLoop},
    {"mem2reg", HasEntryAlloca},
    {"sroa", HasEntryAlloca},
    {"lower-switch", HasSwitch},
    {"sink", HasSeveralBlocks},
});

}  // namespace

Precondition PreconditionOf(std::string_view pass) {
  const auto* rule =
      std::ranges::find(kRules, pass.substr(0, pass.find_first_of("(<")), &Rule::pass);
  return rule != kRules.end() ? rule->precondition : nullptr;
}

}  // namespace passgym::service
