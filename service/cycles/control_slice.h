// The part of a function that decides its control flow, arranged loop by loop.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Function.h>

namespace passgym::cycles {

// The function with a body that this call names, or null.
llvm::Function* DefinedCallee(llvm::Value* callee);

class ControlSlice {
 public:
  struct Block {
    std::vector<llvm::PHINode*> phis;
    std::vector<llvm::Instruction*> steps;  // What conditions and arguments need, and the calls.
    // Which phi the block's branch tests, if one. Such a flag carries an earlier decision, as for a
    // `break` out of a scope, so the ways into the block are followed apart.
    std::optional<size_t> flag;
  };

  // A loop, or the whole function.
  struct Region {
    // In reverse post-order. An inner loop is there as its header.
    std::vector<llvm::BasicBlock*> blocks;
    // Pairs of values whose meeting may end the loop.
    std::vector<std::pair<llvm::Value*, llvm::Value*>> exit_tests;
    // Whether one iteration may branch or call differently from another, apart from leaving.
    bool varies = false;
    // The most loops that vary in one nest, from this one inwards.
    int varying_depth = 0;
  };

  // Moves the function's local variables to registers. Its blocks and edges stay as they are.
  explicit ControlSlice(llvm::Function& function);

  const llvm::LoopInfo& loops() const { return loops_; }
  const Block& block(const llvm::BasicBlock* block) const { return blocks_.at(block); }
  const Region& region(const llvm::Loop* loop) const { return regions_.at(loop); }
  bool IsNeeded(const llvm::Value* value) const { return needed_.contains(value); }

 private:
  bool Varies(const llvm::Loop& loop) const;

  llvm::LoopInfo loops_;
  llvm::DenseSet<const llvm::Value*> needed_;
  llvm::DenseMap<const llvm::BasicBlock*, Block> blocks_;
  std::map<const llvm::Loop*, Region> regions_;
};

}  // namespace passgym::cycles
