#include "service/cycles/guessed_sizes.h"

#include <array>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

namespace passgym::cycles {
namespace {

constexpr uint64_t kDefaultRangeBytes = kDefaultSize * 8;

// The opaque values on the two sides of a loop's exit test. What is subtracted changes sides.
class ExitTest {
 public:
  ExitTest(const llvm::Loop& loop, const llvm::User& compare) : loop_(loop) {
    Collect(compare.getOperand(0), false);
    Collect(compare.getOperand(1), true);
  }

  // Whether a counter is compared with something that stays the same.
  bool IsCounted() const { return has_counter_ && !reads_data_; }
  const llvm::SetVector<llvm::Value*>& starts() const { return roots_.at(counter_side_ ? 1 : 0); }
  const llvm::SetVector<llvm::Value*>& ends() const { return roots_.at(counter_side_ ? 0 : 1); }

 private:
  // Unoptimised code loads its bound again in each iteration.
  bool IsInvariant(const llvm::Value* value, int depth = 6) const {
    if (loop_.isLoopInvariant(value)) return true;
    const auto* instruction = llvm::cast<llvm::Instruction>(value);
    if (depth == 0 || llvm::isa<llvm::PHINode>(value) || instruction->mayWriteToMemory()) {
      return false;
    }
    return llvm::all_of(instruction->operands(), [&](const llvm::Value* operand) {
      return IsInvariant(operand, depth - 1);
    });
  }

  void Collect(llvm::Value* value, bool side) {
    namespace pattern = llvm::PatternMatch;
    if (llvm::isa<llvm::Constant>(value) || !value->getType()->isIntOrPtrTy() ||
        value->getType()->isIntegerTy(1) || !seen_.insert({value, side ? 1 : 0}).second) {
      return;
    }
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    const bool is_phi = llvm::isa<llvm::PHINode>(value);
    if (instruction == nullptr || !(is_phi || IsFoldable(*instruction))) {
      roots_.at(side ? 1 : 0).insert(value);
      reads_data_ = reads_data_ || !IsInvariant(value);
      return;
    }
    if (is_phi && instruction->getParent() == loop_.getHeader() && !has_counter_) {
      has_counter_ = true;
      counter_side_ = side;
    }
    const bool is_not = pattern::match(value, pattern::m_Not(pattern::m_Value()));
    for (const llvm::Use& use : instruction->operands()) {
      const bool is_subtracted =
          instruction->getOpcode() == llvm::Instruction::Sub && use.getOperandNo() == 1;
      Collect(use.get(), side != (is_not || is_subtracted));
    }
  }

  const llvm::Loop& loop_;
  llvm::DenseSet<std::pair<llvm::Value*, int>> seen_;
  std::array<llvm::SetVector<llvm::Value*>, 2> roots_;
  bool has_counter_ = false;
  bool counter_side_ = false;
  bool reads_data_ = false;
};

// The comparisons that the loop's exits combine.
std::vector<const llvm::User*> ExitComparisons(const llvm::Loop& loop) {
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  llvm::SetVector<const llvm::User*> parts;
  for (const llvm::BasicBlock* block : exiting) parts.insert(block->getTerminator());
  std::vector<const llvm::User*> comparisons;
  for (size_t i = 0; i < parts.size(); ++i) {
    const llvm::User* part = parts[i];
    if (llvm::isa<llvm::ICmpInst>(part) || IsLaneMask(*part)) {
      comparisons.push_back(part);
      continue;
    }
    for (const llvm::Value* operand : part->operands()) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(operand);
      if (instruction != nullptr && operand->getType()->isIntOrIntVectorTy(1)) {
        parts.insert(instruction);
      }
    }
  }
  return comparisons;
}

}  // namespace

llvm::DenseMap<const llvm::Value*, llvm::Constant*> GuessSizes(const llvm::LoopInfo& loops,
                                                               AddressSpace& addresses) {
  llvm::DenseMap<const llvm::Value*, llvm::Constant*> guesses;
  const auto guess = [&](const llvm::Value* value, uint64_t size) {
    if (!value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() < 8) return;
    guesses.try_emplace(value, llvm::ConstantInt::get(value->getType(), size));
  };
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    for (const llvm::User* compare : ExitComparisons(*loop)) {
      const ExitTest test(*loop, *compare);
      if (!test.IsCounted()) continue;
      const auto* begin = llvm::find_if(test.starts(), [&](llvm::Value* start) {
        return start->getType()->isPointerTy() && !test.ends().contains(start);
      });
      for (llvm::Value* end : test.ends()) {
        guess(end, kDefaultSize);
        if (begin != test.starts().end() && end->getType() == (*begin)->getType()) {
          guesses.try_emplace(end, addresses.AddressOf(**begin, kDefaultRangeBytes));
        }
      }
      // With no end, it counts down. A stride is on this side too, and 1 suits it as well.
      for (const llvm::Value* start : test.starts()) {
        guess(start, test.ends().empty() ? kDefaultSize : 1);
      }
    }
  }
  return guesses;
}

}  // namespace passgym::cycles
