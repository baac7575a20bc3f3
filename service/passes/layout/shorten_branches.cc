#include "service/passes/layout/shorten_branches.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineJumpTableInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include "service/passes/instruction_bytes.h"
#include "service/passes/layout/branch_forms.h"
#include "service/passes/layout/relays.h"

namespace passgym::service {
namespace {

class Reordering {
 public:
  Reordering(llvm::MachineFunction& function, const BranchForms& jump)
      : function_(function),
        info_(*function.getSubtarget().getInstrInfo()),
        bytes_(function.getTarget(), function.getContext()),
        layout_{.jump = &jump} {
    for (llvm::MachineBasicBlock& block : function) {
      indices_[&block] = static_cast<int>(blocks_.size());
      blocks_.push_back(&block);
    }
    for (llvm::MachineBasicBlock* block : blocks_) Describe(*block);
    KeepPrologueAhead();
  }

  // Returns the branches that it has written.
  std::vector<PlacedBranch> Run() {
    const std::vector<PlacedBlock> order = OrderBlocks(layout_);
    for (const PlacedBlock& placed : order)
      function_.splice(function_.end(), blocks_[placed.block]);
    llvm::DenseMap<const llvm::MachineBasicBlock*, int> addresses;
    for (const PlacedBlock& placed : order) addresses[blocks_[placed.block]] = placed.address;
    std::vector<PlacedBranch> branches;
    for (const PlacedBlock& placed : order) {
      const LayoutBlock& described = layout_.blocks[placed.block];
      if (described.otherwise == kNoBlock) continue;
      WriteBranches(placed);
      for (llvm::MachineInstr& branch : blocks_[placed.block]->terminators()) {
        if (!branch.isBranch()) continue;
        llvm::MachineBasicBlock* target =
            llvm::find_if(branch.operands(), std::mem_fn(&llvm::MachineOperand::isMBB))->getMBB();
        const int address = placed.address + described.bytes;
        branches.push_back({&branch, target, address, addresses[target] - address,
                            branch.isBarrier() ? layout_.jump : described.conditional});
      }
    }
    function_.RenumberBlocks();
    return branches;
  }

 private:
  using Condition = llvm::SmallVector<llvm::MachineOperand, 4>;

  // Other branches stay as they are: those through tables, pairs that test floats, and ARM's loops.
  void Describe(llvm::MachineBasicBlock& block) {
    LayoutBlock& described = layout_.blocks.emplace_back();
    Condition& condition = conditions_.emplace_back();
    llvm::MachineBasicBlock* taken = nullptr;
    llvm::MachineBasicBlock* otherwise = nullptr;
    const auto is_conditional = [](const llvm::MachineInstr& each) {
      return each.isTerminator() && !each.isUnconditionalBranch();
    };
    const bool is_plain = !info_.analyzeBranch(block, taken, otherwise, condition) &&
                          llvm::count_if(block, is_conditional) == (condition.empty() ? 0 : 1) &&
                          (condition.empty() || IsReversible(condition));
    if (condition.empty()) otherwise = std::exchange(taken, nullptr);
    llvm::MachineBasicBlock* next = block.canFallThrough() ? block.getNextNode() : nullptr;
    if (otherwise == nullptr && next != nullptr && !next->isEHPad()) otherwise = next;
    const bool is_rewritten = is_plain && otherwise != nullptr && otherwise != taken;
    for (const llvm::MachineInstr& each : block) {
      if (!each.isMetaInstruction() && !(is_rewritten && each.isTerminator()))
        described.bytes += bytes_.Of(each);
    }
    if (function_.getTarget().getTargetTriple().isThumb()) described.table = TableOf(block);
    described.keeps_next = !is_rewritten && next != nullptr;
    if (!is_rewritten) return;
    described.otherwise = indices_[otherwise];
    if (taken == nullptr) return;
    described.taken = indices_[taken];
    described.conditional = &ConditionalForms(*block.getFirstTerminator());
  }

  // Unwind rules hold from their place on, so no block that has the frame may precede them.
  void KeepPrologueAhead() {
    const auto sets_up_rule = [](const llvm::MachineInstr& each) {
      return each.isCFIInstruction() && each.getFlag(llvm::MachineInstr::FrameSetup);
    };
    bool is_ahead = false;
    for (auto [block, described] : llvm::reverse(llvm::zip(blocks_, layout_.blocks))) {
      described.keeps_next = described.keeps_next || is_ahead;
      is_ahead = is_ahead || llvm::any_of(*block, sets_up_rule);
    }
  }

  std::vector<int> TableOf(const llvm::MachineBasicBlock& block) const {
    std::vector<int> table;
    for (const llvm::MachineInstr& branch : block.terminators()) {
      for (const llvm::MachineOperand& operand : branch.operands()) {
        if (!operand.isJTI()) continue;
        for (const auto* target :
             function_.getJumpTableInfo()->getJumpTables()[operand.getIndex()].MBBs)
          table.push_back(indices_.at(target));
      }
    }
    return table;
  }

  bool IsReversible(Condition copy) const { return !info_.reverseBranchCondition(copy); }

  void WriteBranches(const PlacedBlock& placed) {
    llvm::MachineBasicBlock& block = *blocks_[placed.block];
    const LayoutBlock& described = layout_.blocks[placed.block];
    Condition& condition = conditions_[placed.block];
    llvm::MachineBasicBlock* taken = condition.empty() ? nullptr : blocks_[described.taken];
    llvm::MachineBasicBlock* otherwise = blocks_[described.otherwise];
    if (placed.is_reversed && !info_.reverseBranchCondition(condition)) std::swap(taken, otherwise);
    if (block.isLayoutSuccessor(otherwise)) otherwise = nullptr;
    if (taken == nullptr) std::swap(taken, otherwise);
    const llvm::DebugLoc place = block.findBranchDebugLoc();
    info_.removeBranch(block);
    if (taken != nullptr) info_.insertBranch(block, taken, otherwise, condition, place);
  }

  llvm::MachineFunction& function_;
  const llvm::TargetInstrInfo& info_;
  InstructionBytes bytes_;
  std::vector<llvm::MachineBasicBlock*> blocks_;
  llvm::DenseMap<const llvm::MachineBasicBlock*, int> indices_;
  std::vector<Condition> conditions_;  // By block.
  Layout layout_;
};

bool AsksForShortBranches(const llvm::Function& function) {
  return function.hasFnAttribute(kShortensBranches);
}

// NOLINTBEGIN(readability-identifier-naming)
struct ShortenBranches : llvm::MachineFunctionPass {
  static inline char ID = 0;
  ShortenBranches() : MachineFunctionPass(ID) {}

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    // Windows prescribes where prologues, epilogues and handlers lie.
    if (!AsksForShortBranches(function.getFunction()) || function.size() < 3 ||
        function.getTarget().getTargetTriple().isOSBinFormatCOFF())
      return false;
    const BranchForms* jump = JumpFormsIn(function);
    if (jump == nullptr) return false;
    RelayLongBranches(function, Reordering(function, *jump).Run());
    return true;
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

void InstallBranchShortening(const llvm::Module& module) {
  if (llvm::none_of(module, AsksForShortBranches)) return;
  [[maybe_unused]] static const auto* const hook = new llvm::RegisterTargetPassConfigCallback(
      [](auto& /*machine*/, auto& /*passes*/, llvm::TargetPassConfig* config) {
        config->insertPass(&llvm::FEntryInserterID, new ShortenBranches());
      });
}

}  // namespace passgym::service
