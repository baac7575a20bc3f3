#include "service/passes/registers/reassign.h"

#include <array>

#include <llvm/CodeGen/LiveIntervals.h>
#include <llvm/CodeGen/LiveRegMatrix.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/RegisterClassInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/VirtRegMap.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include "service/passes/registers/short_forms.h"

namespace passgym::service {
namespace {

class Reassignment {
 public:
  Reassignment(llvm::MachineFunction& function, const Encodings& encodings,
               llvm::LiveIntervals& intervals, llvm::VirtRegMap& assigned,
               llvm::LiveRegMatrix& matrix)
      : function_(function),
        encodings_(encodings),
        intervals_(intervals),
        assigned_(assigned),
        matrix_(matrix),
        registers_(*function.getSubtarget().getRegisterInfo()),
        colours_(registers_.getNumRegs(), kNone) {
    classes_.runOnMachineFunction(function);
    for (const llvm::TargetRegisterClass* each : registers_.regclasses()) {
      if (registers_.getRegClassName(each) != encodings.register_class) continue;
      for (const llvm::MCPhysReg whole : *each) ColourParts(whole);
      for (int rank = 0; const llvm::MCPhysReg whole : classes_.getOrder(each))
        colouring_.ranks.at(colours_[whole]) = rank++;
    }
  }

  void Run() {
    TakeValues();
    if (taken_.empty()) return;
    AddInterferences();
    AddInstructions();
    colouring_.callee_saved_costs = encodings_.callee_saved_costs(function_);
    const std::vector<int> colours = ImproveColouring(colouring_);
    for (const auto& [taken, colour] : llvm::zip_first(taken_, colours)) {
      if (!IsFree(taken, taken.by_colour[colour]))
        llvm::reportFatalInternalError("two values need one register in " + function_.getName());
      matrix_.assign(*taken.interval, taken.by_colour[colour]);
    }
  }

 private:
  static constexpr int kNone = -1;

  struct Taken {
    const llvm::LiveInterval* interval;
    llvm::MCRegister first;  // The allocator's choice.
    std::array<llvm::MCRegister, kColours> by_colour{};
  };

  // A high byte of x86 has another register's number, so it gets no colour.
  void ColourParts(llvm::MCRegister whole) {
    const int colour = registers_.getEncodingValue(whole);
    for (const llvm::MCPhysReg part : registers_.subregs_inclusive(whole)) {
      if (registers_.getEncodingValue(part) == colour) {
        colours_[part] = colour;
      } else {
        high_bytes_.insert(part);
      }
    }
  }

  llvm::MCRegister PhysicalOf(const llvm::MachineOperand& operand) const {
    const llvm::Register named = operand.getReg();
    const llvm::MCRegister whole = named.isVirtual() ? assigned_.getPhys(named) : named.asMCReg();
    return whole.isValid() && operand.getSubReg() != 0
               ? registers_.getSubReg(whole, operand.getSubReg())
               : whole;
  }

  // Beside a high byte, some registers cannot be encoded, and no class says so.
  llvm::DenseSet<llvm::Register> BesideHighBytes() const {
    llvm::DenseSet<llvm::Register> beside;
    const auto is_high = [&](const llvm::MachineOperand& operand) {
      return operand.isReg() && high_bytes_.contains(PhysicalOf(operand));
    };
    for (const llvm::MachineBasicBlock& block : function_) {
      for (const llvm::MachineInstr& instruction : block) {
        if (instruction.isDebugInstr() || llvm::none_of(instruction.explicit_operands(), is_high))
          continue;
        for (const llvm::MachineOperand& operand : instruction.explicit_operands()) {
          if (operand.isReg()) beside.insert(operand.getReg());
        }
      }
    }
    return beside;
  }

  // Those that may move become the first values of the colouring, and are left with no register.
  // The matrix is made anew, since hoisting spills leaves it out of date (llvm#168556).
  void TakeValues() {
    const llvm::MachineRegisterInfo& info = function_.getRegInfo();
    const llvm::DenseSet<llvm::Register> staying = BesideHighBytes();
    for (const unsigned unit : llvm::seq(registers_.getNumRegUnits()))
      matrix_.getLiveUnions()[unit].clear();
    for (const unsigned index : llvm::seq(info.getNumVirtRegs())) {
      const llvm::Register each = llvm::Register::index2VirtReg(index);
      if (info.reg_nodbg_empty(each) || !assigned_.hasPhys(each)) continue;
      const llvm::LiveInterval& interval = intervals_.getInterval(each);
      const llvm::MCRegister physical = assigned_.getPhys(each);
      assigned_.clearVirt(each);
      if (colours_[physical] == kNone || interval.empty() || staying.contains(each)) {
        matrix_.assign(interval, physical);
      } else {
        values_[each] = static_cast<int>(taken_.size());
        taken_.push_back({&interval, physical});
      }
    }
    matrix_.invalidateVirtRegs();
    for (Taken& taken : taken_) {
      ColouredValue& value = colouring_.values.emplace_back(colours_[taken.first]);
      taken.by_colour[value.colour] = taken.first;
      value.allowed = 1U << value.colour;
      for (const llvm::MCPhysReg other :
           classes_.getOrder(info.getRegClass(taken.interval->reg()))) {
        if (colours_[other] == kNone || !IsFree(taken, other)) continue;
        taken.by_colour[colours_[other]] = other;
        value.allowed |= 1U << colours_[other];
      }
    }
  }

  bool IsFree(const Taken& taken, llvm::MCRegister physical) const {
    return matrix_.checkInterference(*taken.interval, physical) == llvm::LiveRegMatrix::IK_Free;
  }

  void AddInterferences() {
    std::vector<std::tuple<llvm::SlotIndex, llvm::SlotIndex, int>> segments;
    for (const auto& [value, taken] : llvm::enumerate(taken_)) {
      for (const auto& segment : *taken.interval)
        segments.emplace_back(segment.start, segment.end, value);
    }
    llvm::sort(segments);
    std::vector<std::pair<llvm::SlotIndex, int>> live;
    for (const auto& [start, end, value] : segments) {
      std::erase_if(live, [&](const auto& each) { return each.first <= start; });
      for (const auto& [other_end, other] : live) {
        colouring_.values[value].neighbours.push_back(other);
        colouring_.values[other].neighbours.push_back(value);
      }
      live.emplace_back(end, value);
    }
    for (ColouredValue& value : colouring_.values) {
      llvm::sort(value.neighbours);
      value.neighbours.erase(llvm::unique(value.neighbours), value.neighbours.end());
    }
  }

  // A register that stays as it is gets a value with one colour.
  int ValueOf(const llvm::MachineOperand& operand) {
    if (!operand.isReg()) return kNone;
    const llvm::Register each = operand.getReg();
    if (const auto found = values_.find(each); found != values_.end()) return found->second;
    const int colour = colours_[PhysicalOf(operand)];
    if (colour == kNone) return kNone;
    colouring_.values.push_back({colour, 1U << colour});
    return values_[each] = static_cast<int>(colouring_.values.size()) - 1;
  }

  void AddInstructions() {
    const llvm::TargetInstrInfo& names = *function_.getSubtarget().getInstrInfo();
    for (const llvm::MachineBasicBlock& block : function_) {
      for (const llvm::MachineInstr& instruction : block) {
        if (instruction.isDebugInstr()) continue;
        std::vector<ShortForm> forms =
            encodings_.forms_of(instruction, names.getName(instruction.getOpcode()));
        for (ShortForm& form : forms) {
          for (ShortForm::Operand& operand : form.operands)
            operand.value = ValueOf(instruction.getOperand(operand.value));
        }
        std::erase_if(forms, [](const ShortForm& form) {
          return form.saving == 0 || llvm::any_of(form.operands, [](const auto& operand) {
                   return operand.value == kNone;
                 });
        });
        if (!forms.empty()) colouring_.instructions.push_back(std::move(forms));
      }
    }
  }

  llvm::MachineFunction& function_;
  const Encodings& encodings_;
  llvm::LiveIntervals& intervals_;
  llvm::VirtRegMap& assigned_;
  llvm::LiveRegMatrix& matrix_;
  const llvm::TargetRegisterInfo& registers_;
  llvm::RegisterClassInfo classes_;
  std::vector<int> colours_;  // For each physical register.
  llvm::DenseSet<llvm::MCRegister> high_bytes_;
  std::vector<Taken> taken_;
  llvm::DenseMap<llvm::Register, int> values_;
  Colouring colouring_;
};

bool AsksForReassignment(const llvm::Function& function) {
  return function.hasFnAttribute(kReassignsRegisters);
}

// NOLINTBEGIN(readability-identifier-naming)
struct ReassignRegisters : llvm::MachineFunctionPass {
  static inline char ID = 0;
  ReassignRegisters() : MachineFunctionPass(ID) {}

  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.addRequired<llvm::LiveIntervalsWrapperPass>();
    usage.addRequired<llvm::VirtRegMapWrapperLegacy>();
    usage.addRequired<llvm::LiveRegMatrixWrapperLegacy>();
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    if (!AsksForReassignment(function.getFunction())) return false;
    const Encodings* encodings = Encodings::For(function);
    if (encodings == nullptr) return false;
    Reassignment(function, *encodings, getAnalysis<llvm::LiveIntervalsWrapperPass>().getLIS(),
                 getAnalysis<llvm::VirtRegMapWrapperLegacy>().getVRM(),
                 getAnalysis<llvm::LiveRegMatrixWrapperLegacy>().getLRM())
        .Run();
    return true;
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

void InstallReassignment(const llvm::Module& module) {
  if (llvm::none_of(module, AsksForReassignment)) return;
  // Some back ends run the allocator twice, so the pass is added by its ID.
  [[maybe_unused]] static const auto* const info =
      new llvm::RegisterPass<ReassignRegisters>(kReassignsRegisters, "Reassign registers");
  [[maybe_unused]] static const auto* const hook = new llvm::RegisterTargetPassConfigCallback(
      [](auto& /*machine*/, auto& /*passes*/, llvm::TargetPassConfig* config) {
        config->insertPass(&llvm::RAGreedyLegacyID, &ReassignRegisters::ID);
      });
}

}  // namespace passgym::service
