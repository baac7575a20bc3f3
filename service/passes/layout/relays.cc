#include "service/passes/layout/relays.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/CodeGen/LivePhysRegs.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>

namespace passgym::service {
namespace {

using llvm::MachineBasicBlock;
using llvm::MachineInstr;

bool HaveOneCondition(const MachineInstr& one, const MachineInstr& other) {
  return one.getOpcode() == other.getOpcode() &&
         llvm::equal(one.explicit_operands(), other.explicit_operands(),
                     [](const auto& a, const auto& b) { return a.isMBB() || a.isIdenticalTo(b); });
}

// In bytes, if `branch` went through `relay`.
int SavingThrough(const PlacedBranch& relay, const PlacedBranch& branch) {
  const MachineInstr& through = *relay.instruction;
  const MachineInstr& from = *branch.instruction;
  if (through.getParent() == from.getParent() ||
      !(through.isBarrier() || HaveOneCondition(through, from)))
    return 0;
  // The margin is for a relay that is the second branch of its block.
  constexpr int kMargin = 6;
  const int distance = relay.address - branch.address;
  const int bytes = branch.forms->BytesFor(distance + (through.isBarrier() ? kMargin : 0));
  // Thumb's cbz sets no flags for a relay to test.
  return branch.forms->BytesFor(branch.distance) - std::max(bytes, through.isBarrier() ? 0 : 2);
}

// Gives the relay a block of its own, with any jump that follows it.
MachineBasicBlock& SplitAhead(const PlacedBranch& relay) {
  MachineBasicBlock& head = *relay.instruction->getParent();
  llvm::MachineFunction& function = *head.getParent();
  MachineBasicBlock& tail = *function.CreateMachineBasicBlock(head.getBasicBlock());
  function.insert(std::next(head.getIterator()), &tail);
  tail.splice(tail.end(), &head, relay.instruction, head.end());
  if (relay.instruction->isBarrier()) {
    head.replaceSuccessor(relay.target, &tail);
    tail.addSuccessorWithoutProb(relay.target);
  } else {
    tail.transferSuccessors(&head);
    head.addSuccessorWithoutProb(&tail);
  }
  llvm::LivePhysRegs live;
  llvm::computeAndAddLiveIns(live, tail);
  return tail;
}

void Redirect(const PlacedBranch& branch, MachineBasicBlock& relay) {
  for (llvm::MachineOperand& operand : branch.instruction->operands()) {
    if (operand.isMBB()) operand.setMBB(&relay);
    if (operand.isReg() && operand.isUse() && relay.isLiveIn(operand.getReg()))
      operand.setIsKill(false);
  }
  branch.instruction->getParent()->replaceSuccessor(branch.target, &relay);
}

// These have one target, and are in the order of their addresses.
void RelayAmong(std::vector<const PlacedBranch*> branches) {
  constexpr ptrdiff_t kNeighbours = 32;
  const auto near = [&](size_t place) {
    const auto middle = static_cast<ptrdiff_t>(place);
    return llvm::make_range(
        branches.begin() + std::max<ptrdiff_t>(middle - kNeighbours, 0),
        branches.begin() + std::min(middle + kNeighbours, std::ssize(branches)));
  };
  std::vector<std::pair<int, size_t>> by_saving;
  for (const auto& [place, relay] : llvm::enumerate(branches)) {
    int saving = 0;
    for (const PlacedBranch* each : near(place))
      saving += std::max(SavingThrough(*relay, *each), 0);
    if (saving > 0) by_saving.emplace_back(-saving, place);
  }
  llvm::sort(by_saving);
  for (const auto& [saving, place] : by_saving) {
    const PlacedBranch* relay = std::exchange(branches[place], nullptr);
    MachineBasicBlock* block = nullptr;
    for (const PlacedBranch*& each : near(place)) {
      if (relay == nullptr || each == nullptr || SavingThrough(*relay, *each) <= 0) continue;
      if (block == nullptr) block = &SplitAhead(*relay);
      Redirect(*std::exchange(each, nullptr), *block);
    }
    if (block == nullptr) branches[place] = relay;
  }
}

}  // namespace

void RelayLongBranches(llvm::MachineFunction& function, llvm::ArrayRef<PlacedBranch> branches) {
  if (!function.getRegInfo().tracksLiveness()) return;
  // Where code cannot return, paths may join with different frames, and so unwind rules.
  llvm::df_iterator_default_set<MachineBasicBlock*> returning;
  for (MachineBasicBlock& block : function) {
    if (!block.isReturnBlock()) continue;
    for ([[maybe_unused]] auto* each : llvm::inverse_depth_first_ext(&block, returning)) continue;
  }
  llvm::MapVector<MachineBasicBlock*, std::vector<const PlacedBranch*>> by_target;
  for (const PlacedBranch& branch : branches) {
    if (returning.contains(branch.target) || !function.needsFrameMoves())
      by_target[branch.target].push_back(&branch);
  }
  for (auto& [target, group] : by_target) RelayAmong(std::move(group));
  function.RenumberBlocks();
}

}  // namespace passgym::service
