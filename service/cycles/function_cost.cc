#include "service/cycles/function_cost.h"

#include <algorithm>

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/MC/MCInstrInfo.h>

#include "service/cycles/block_frequency.h"
#include "service/cycles/fixed_places.h"
#include "service/cycles/throughput.h"

namespace passgym::cycles {
namespace {

constexpr double kJumpCycles = 1.5;    // A call or a return.
constexpr double kLibraryCycles = 20;  // The body of a function that is not in the module.
constexpr double kNegligible = 1e-3;   // Of the instructions that the function executes.
constexpr size_t kTraceIterations = 16;
constexpr size_t kTraceInstructions = 600;

struct Block {
  double frequency = 0;
  std::vector<const Emitted*> instructions;  // Without calls and returns.
};

// The totals are for one call.
struct Region {
  std::vector<Block> blocks;
  double iterations = 0;
  double instructions = 0;
  double taken_branches = 0;
  double call_cycles = 0;
};

bool CallsOwnFunction(const llvm::MachineInstr& call) {
  return llvm::any_of(call.operands(), [](const llvm::MachineOperand& operand) {
    return operand.isGlobal() && !operand.getGlobal()->isDeclarationForLinker();
  });
}

void Add(Region& region, const llvm::MachineBasicBlock& source, double frequency,
         const std::vector<Emitted>& emitted) {
  const llvm::MCInstrInfo& info = *source.getParent()->getTarget().getMCInstrInfo();
  Block block{.frequency = frequency};
  for (const Emitted& one : emitted) {
    const llvm::MCInstrDesc& description = info.get(one.instruction.getOpcode());
    if (description.isCall() || description.isReturn()) {
      region.call_cycles += frequency * kJumpCycles;
    } else {
      block.instructions.push_back(&one);
    }
  }
  for (const llvm::MachineInstr& instruction : source) {
    if (instruction.isCall() && !CallsOwnFunction(instruction)) {
      region.call_cycles += frequency * kLibraryCycles;
    }
  }
  for (auto next = source.succ_begin(); next != source.succ_end(); ++next) {
    if (source.isLayoutSuccessor(*next)) continue;
    region.taken_branches += frequency * source.getSuccProbability(next).getNumerator() /
                             llvm::BranchProbability::getDenominator();
  }
  region.iterations = std::max(region.iterations, frequency);
  region.instructions += frequency * static_cast<double>(block.instructions.size());
  region.blocks.push_back(std::move(block));
}

// A few iterations in a row, in which each block turns up about as often as it runs.
std::vector<const Emitted*> TypicalTrace(const Region& region) {
  std::vector<const Emitted*> trace;
  std::vector<double> credits(region.blocks.size(), 0.5);
  const bool is_straight = std::ranges::all_of(region.blocks, [&](const Block& block) {
    const double turns = block.frequency / region.iterations * kTraceIterations;
    return turns < 0.5 || turns > kTraceIterations - 0.5;
  });
  const size_t iterations = is_straight ? 1 : kTraceIterations;
  for (size_t i = 0; i < iterations && (i < 2 || trace.size() < kTraceInstructions); ++i) {
    for (auto [block, credit] : llvm::zip_equal(region.blocks, credits)) {
      credit += block.frequency / region.iterations;
      if (credit < 1) continue;
      credit -= 1;
      llvm::append_range(trace, block.instructions);
    }
  }
  return trace;
}

}  // namespace

std::vector<RegionCost> PriceRegions(const llvm::MachineFunction& function,
                                     const EmittedBlocks& emitted) {
  // LLVM's analyses take what they only read as mutable.
  llvm::MachineDominatorTree dominators(const_cast<llvm::MachineFunction&>(function));
  const llvm::MachineLoopInfo loops(dominators);
  const llvm::DominatorTree ir_dominators(const_cast<llvm::Function&>(function.getFunction()));
  const llvm::LoopInfo ir_loops(ir_dominators);

  const std::vector<double> frequencies = BlockFrequencies(function);
  llvm::MapVector<const llvm::MachineLoop*, Region> regions;
  for (const llvm::MachineBasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    const int number = block->getNumber();
    if (frequencies[number] == 0) continue;
    Add(regions[loops.getLoopFor(block)], *block, frequencies[number], emitted[number]);
  }
  double instructions = 0;
  for (const auto& [loop, region] : regions) instructions += region.instructions;

  const llvm::MCSubtargetInfo& cpu = function.getSubtarget();
  std::vector<RegionCost> costs;
  for (const auto& [loop, region] : regions) {
    double per_instruction = 1.0 / cpu.getSchedModel().IssueWidth;
    const std::vector<const Emitted*> trace = TypicalTrace(region);
    if (region.instructions > kNegligible * instructions && !trace.empty()) {
      per_instruction =
          CyclesPerIteration(WithFixedPlaces(trace, ir_loops), function.getTarget(), cpu) /
          static_cast<double>(trace.size());
    }
    // The analyser has no front end, which follows one taken branch in a cycle.
    const double cycles =
        std::max(per_instruction * region.instructions, region.taken_branches) + region.call_cycles;
    costs.push_back({.iterations = region.iterations, .cycles = cycles / region.iterations});
  }
  return costs;
}

}  // namespace passgym::cycles
