#include "service/compiler/wiring.h"

#include <optional>

#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include "service/compiler/places.h"

namespace passgym::service {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::Instruction;

bool HasProperEnd(const BasicBlock& block) {
  return block.getTerminator() != nullptr &&
         llvm::all_of(llvm::successors(&block), [&](const BasicBlock* next) {
           return next->getParent() == block.getParent();
         });
}

// One entry for each edge, and one value for each predecessor.
bool MatchesPredecessors(const llvm::PHINode& phi, llvm::ArrayRef<const BasicBlock*> sorted) {
  if (phi.getNumIncomingValues() != sorted.size()) return false;
  llvm::SmallVector<std::pair<const BasicBlock*, const llvm::Value*>, 8> entries;
  for (unsigned i = 0; i < sorted.size(); ++i) {
    entries.emplace_back(phi.getIncomingBlock(i), phi.getIncomingValue(i));
  }
  llvm::sort(entries);
  for (size_t i = 0; i < sorted.size(); ++i) {
    if (entries[i].first != sorted[i]) return false;
    if (i > 0 && sorted[i - 1] == sorted[i] && entries[i - 1] != entries[i]) return false;
  }
  return true;
}

class Wiring {
 public:
  explicit Wiring(const llvm::Function& function) : function_(function) {}

  bool Holds(const BasicBlock& block) {
    llvm::SmallVector<const BasicBlock*, 8> predecessors;
    bool among_phis = llvm::isa<llvm::PHINode>(block.front());
    if (among_phis) {
      predecessors.append(llvm::pred_begin(&block), llvm::pred_end(&block));
      llvm::sort(predecessors);
    }
    for (const Instruction& instruction : block) {
      const auto* phi = dyn_cast<llvm::PHINode>(&instruction);
      if (phi != nullptr && !(among_phis && MatchesPredecessors(*phi, predecessors))) return false;
      among_phis = phi != nullptr;
      if (instruction.isTerminator() && &instruction != &block.back()) return false;
      for (const llvm::Use& use : instruction.operands()) {
        if (!Reaches(use,
                     phi != nullptr ? *phi->getIncomingBlock(use)->getTerminator() : instruction))
          return false;
      }
      if (!HasOnlyOwnUsers(instruction)) return false;
    }
    return true;
  }

  // A block's users are the terminators that lead to it.
  bool HasOnlyOwnUsers(const llvm::Value& value) const {
    return llvm::all_of(value.users(), [&](const llvm::User* user) {
      const auto* instruction = dyn_cast<Instruction>(user);
      return instruction != nullptr && OwnerOf(*instruction) == &function_ &&
             (instruction->isTerminator() || !llvm::isa<BasicBlock>(value));
    });
  }

 private:
  // Whether the operand has its value by the time that `point` runs.
  bool Reaches(const llvm::Use& use, const Instruction& point) {
    if (const auto* argument = dyn_cast<llvm::Argument>(use.get())) {
      return argument->getParent() == &function_;
    }
    const auto* definition = dyn_cast<Instruction>(use.get());
    if (definition == nullptr) return true;
    if (definition->getParent() == point.getParent()) return PlaceOf(*definition) < PlaceOf(point);
    if (definition->getParent() == &function_.front()) return true;
    if (OwnerOf(*definition) != &function_) return false;
    if (!dominators_) dominators_.emplace(const_cast<llvm::Function&>(function_));
    return dominators_->dominates(definition->getParent(), point.getParent());
  }

  const llvm::Function& function_;
  std::optional<llvm::DominatorTree> dominators_;
};

}  // namespace

bool IsWellWired(const llvm::Function& function) {
  Wiring wiring(function);
  const auto is_linked = [&](const BasicBlock& block) {
    return HasProperEnd(block) && wiring.HasOnlyOwnUsers(block);
  };
  return function.front().use_empty() && !function.front().hasAddressTaken() &&
         llvm::all_of(function, is_linked) &&
         llvm::all_of(function, [&](const BasicBlock& block) { return wiring.Holds(block); });
}

}  // namespace passgym::service
