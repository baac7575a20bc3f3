#include "service/cycles/block_frequency.h"

#include <map>
#include <set>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>

#include "service/cycles/guessed_sizes.h"

namespace passgym::cycles {
namespace {

constexpr double kNever = 1e-12;

struct Node {
  std::map<int, double> out;  // Probabilities, by block number.
  std::set<int> predecessors;
  // Set when the node is taken out: its visits for each visit of those that still led to it.
  std::map<int, double> visits_per;
  double rounds = 1;
};

bool GoesStraightToReturn(const llvm::BasicBlock* block) {
  for (int hops = 0; hops < 4 && block != nullptr; ++hops, block = block->getSingleSuccessor()) {
    if (llvm::isa<llvm::ReturnInst>(block->getTerminator())) return true;
  }
  return false;
}

// Where a target has conditional returns, making one drops the edge and its probability. The
// branch in the IR still has it.
double EarlyReturnOdds(const llvm::MachineBasicBlock& block) {
  const bool returns =
      llvm::any_of(block, [](const llvm::MachineInstr& one) { return one.isReturn(); });
  if (!returns || block.getBasicBlock() == nullptr) return 0;
  const llvm::Instruction* branch = block.getBasicBlock()->getTerminator();
  llvm::SmallVector<uint32_t> weights;
  if (branch == nullptr || !llvm::extractBranchWeights(*branch, weights)) return 0;
  double total = 0;
  double returning = 0;
  for (unsigned i = 0; i < branch->getNumSuccessors(); ++i) {
    const llvm::BasicBlock* to = branch->getSuccessor(i);
    const bool is_kept = llvm::any_of(block.successors(), [&](const llvm::MachineBasicBlock* next) {
      return next->getBasicBlock() == to;
    });
    total += weights[i];
    if (!is_kept && GoesStraightToReturn(to)) returning += weights[i];
  }
  return total > 0 ? returning / total : 0;
}

}  // namespace

// Takes the blocks out of the graph one by one, joining their predecessors to their successors,
// and then puts them back in the opposite order.
std::vector<double> BlockFrequencies(const llvm::MachineFunction& function) {
  const int outside = static_cast<int>(function.getNumBlockIDs());
  std::vector<Node> nodes(outside + 1);
  const auto connect = [&](int from, int to, double probability) {
    if (probability == 0) return;
    nodes[from].out[to] += probability;
    nodes[to].predecessors.insert(from);
  };
  std::vector<int> order;
  for (const llvm::MachineBasicBlock* block : llvm::post_order(&function)) {
    order.push_back(block->getNumber());
    double total = 0;
    for (auto next = block->succ_begin(); next != block->succ_end(); ++next) {
      total += block->getSuccProbability(next).getNumerator();
    }
    if (total == 0) {
      connect(block->getNumber(), outside, 1);
      continue;
    }
    const double returns = EarlyReturnOdds(*block);
    connect(block->getNumber(), outside, returns);
    for (auto next = block->succ_begin(); next != block->succ_end(); ++next) {
      connect(block->getNumber(), (*next)->getNumber(),
              (1 - returns) * block->getSuccProbability(next).getNumerator() / total);
    }
  }

  for (const int number : order) {
    Node& node = nodes[number];
    node.out.erase(number);
    node.predecessors.erase(number);
    double leaves = 0;
    for (const auto& [to, probability] : node.out) {
      leaves += probability;
      nodes[to].predecessors.erase(number);
    }
    if (leaves < kNever) {  // An endless loop.
      leaves = 1.0 / kDefaultSize;
      node.out = {{outside, leaves}};
    }
    node.rounds = 1 / leaves;
    for (const int from : node.predecessors) {
      const double visits = nodes[from].out.extract(number).mapped() * node.rounds;
      node.visits_per[from] = visits;
      for (const auto& [to, probability] : node.out) connect(from, to, visits * probability);
    }
  }

  std::vector<double> frequencies(outside);
  frequencies[order.back()] = nodes[order.back()].rounds;
  for (const int number : llvm::reverse(order)) {
    for (const auto& [from, visits] : nodes[number].visits_per) {
      frequencies[number] += frequencies[from] * visits;
    }
  }
  return frequencies;
}

}  // namespace passgym::cycles
