#include "service/passes/outliner/outliner.h"

#include <map>

#include <llvm/ADT/FoldingSet.h>
#include <llvm/CodeGen/LiveRegUnits.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

#include "service/passes/contract/back_end.h"
#include "service/passes/linked_calls.h"
#include "service/passes/outliner/outline_pass.h"
#include "service/passes/outliner/outliner_target.h"

namespace passgym::service {
namespace {

using llvm::MachineFunction;
using llvm::MachineInstr;
using llvm::MachineOperand;
using Instructions = llvm::SmallVector<MachineInstr*, 2>;

// A later round shares runs that end in the calls which an earlier one made.
constexpr int kRounds = 3;
constexpr const char* kProcessorAttributes[] = {"target-cpu", "target-features"};

// A label, a jump table or a constant pool belongs to its function. The linker rewrites accesses to
// a thread's variables as fixed sequences, and may drop a comdat's local symbol.
bool MeansTheSameAnywhere(const MachineOperand& operand) {
  if (operand.isSymbol()) return operand.getOffset() == 0;
  if (!operand.isGlobal()) return operand.isReg() || operand.isImm() || operand.isRegMask();
  const llvm::GlobalValue& symbol = *operand.getGlobal();
  return !symbol.isThreadLocal() && !(symbol.hasComdat() && symbol.hasLocalLinkage());
}

bool MayMove(const MachineInstr& instruction) {
  return !instruction.isBundled() && !instruction.getFlag(MachineInstr::FrameSetup) &&
         !instruction.getFlag(MachineInstr::NoMerge) && instruction.getCFIType() == 0 &&
         instruction.getPreInstrSymbol() == nullptr &&
         instruction.getPostInstrSymbol() == nullptr && instruction.getPCSections() == nullptr &&
         llvm::all_of(instruction.operands(), MeansTheSameAnywhere);
}

// These give no code and mark no place, so they stay behind.
bool IsInvisible(const MachineInstr& instruction) {
  return instruction.isDebugInstr() || instruction.isKill() || instruction.isImplicitDef();
}

void AddToKey(const MachineInstr& instruction, llvm::FoldingSetNodeID& key) {
  key.AddInteger(instruction.getOpcode());
  for (const MachineOperand& operand : EncodedOperands(instruction)) {
    key.AddInteger(operand.getType());
    key.AddInteger(operand.getTargetFlags());
    if (operand.isReg()) key.AddInteger(operand.getReg().id());
    if (operand.isImm()) key.AddInteger(operand.getImm());
    if (operand.isGlobal()) key.AddPointer(operand.getGlobal());
    if (operand.isSymbol()) key.AddString(operand.getSymbolName());
    if (operand.isGlobal()) key.AddInteger(operand.getOffset());
  }
}

// One round, for functions that have the same instruction set.
class OutliningRound {
 public:
  OutliningRound(const OutlinerTarget& target, llvm::MachineModuleInfo& machine_code, int& count)
      : target_(target), machine_code_(machine_code), count_(count) {}

  // False if it finds nothing.
  bool Run(llvm::ArrayRef<MachineFunction*> functions) {
    for (MachineFunction* function : functions) {
      // A probe of the stack has to come before any other access to a new page.
      const bool allows_calls =
          target_.AllowsCalls(*function) && !function->getFrameInfo().hasVarSizedObjects();
      for (llvm::MachineBasicBlock& block : *function) AddSteps(block, allows_calls);
    }
    const std::vector<Repeat> repeats = ChooseRepeats(steps_, target_.CostsIn(*functions.front()));
    for (const Repeat& repeat : repeats) {
      const llvm::Function& outlined = Define(repeat);
      for (const size_t end : repeat.ends) Replace(RunOf(end, repeat.length), outlined);
    }
    return !repeats.empty();
  }

 private:
  using Role = OutlinerStep::Role;

  // Those ahead of which the return address of a new call would overwrite a value.
  llvm::SmallPtrSet<const MachineInstr*, 16> NeedingLinkRegister(
      const llvm::MachineBasicBlock& block) const {
    llvm::SmallPtrSet<const MachineInstr*, 16> needing;
    if (!target_.LinkRegister().isValid()) return needing;
    const MachineFunction& function = *block.getParent();
    llvm::LiveRegUnits live(*function.getSubtarget().getRegisterInfo());
    live.addLiveOuts(block);
    for (const MachineInstr& instruction : llvm::reverse(block)) {
      if (!instruction.isDebugInstr()) live.stepBackward(instruction);
      // A routine that saves registers reads it, though its call does not say so.
      if (instruction.isCall() && instruction.getFlag(MachineInstr::FrameSetup))
        live.addReg(target_.LinkRegister());
      if (!live.available(target_.LinkRegister())) needing.insert(&instruction);
    }
    return needing;
  }

  void AddSteps(llvm::MachineBasicBlock& block, bool allows_calls) {
    const MachineFunction& function = *block.getParent();
    // A new function's unwind entry says that it was called, and leaves the stack pointer alone.
    const bool is_unwound = function.needsFrameMoves();
    const auto needing_link = NeedingLinkRegister(block);
    for (auto next = block.begin(); next != block.end();) {
      Instructions instructions = {&*next++};
      const MachineInstr& first = *instructions.front();
      if (IsInvisible(first)) continue;
      OutlinerStep step = MayMove(first) ? target_.Describe(first) : OutlinerStep();
      if (!is_unwound && MayMove(first) && next != block.end() && target_.IsPair(first, *next)) {
        step.bytes += target_.Describe(*next).bytes;
        step.may_be_called = true;
        instructions.push_back(&*next++);
      }
      step.may_be_called = step.may_be_called && allows_calls && !needing_link.contains(&first);
      step.may_be_jumped_to = step.may_be_jumped_to && !is_unwound;
      if (function.getFunction().needsUnwindTableEntry()) step.unwind_bytes = target_.UnwindBytes();
      if (step.may_be_called || step.may_be_jumped_to) {
        llvm::FoldingSetNodeID key;
        for (const MachineInstr* instruction : instructions) AddToKey(*instruction, key);
        step.id = ids_.try_emplace(key, ids_.size()).first->second;
      }
      steps_.push_back(step);
      instructions_.push_back(std::move(instructions));
    }
    steps_.emplace_back();
    instructions_.emplace_back();
  }

  Instructions RunOf(size_t end, size_t length) const {
    Instructions run;
    for (size_t step = end + 1 - length; step <= end; ++step) run.append(instructions_[step]);
    return run;
  }

  // It goes in the midst of its users, where the linker may give them shorter calls.
  llvm::Function& Declare(const Repeat& repeat) {
    llvm::Function& user =
        instructions_[repeat.ends[repeat.ends.size() / 2]].front()->getMF()->getFunction();
    llvm::LLVMContext& context = user.getContext();
    llvm::Function* function = llvm::Function::Create(
        llvm::FunctionType::get(llvm::Type::getVoidTy(context), /*isVarArg=*/false),
        llvm::GlobalValue::InternalLinkage, "outlined." + llvm::Twine(++count_));
    user.getParent()->getFunctionList().insertAfter(user.getIterator(), function);
    llvm::ReturnInst::Create(context, llvm::BasicBlock::Create(context, "", function));
    function->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    function->addFnAttr(llvm::Attribute::MinSize);
    function->addFnAttr(llvm::Attribute::OptimizeForSize);
    function->addFnAttr("nooutline");
    for (const char* name : kProcessorAttributes) {
      if (user.hasFnAttribute(name)) function->addFnAttr(user.getFnAttribute(name));
    }
    const bool is_unwound =
        llvm::any_of(repeat.ends, [&](size_t end) { return steps_[end].unwind_bytes > 0; });
    if (is_unwound) function->setUWTableKind(llvm::UWTableKind::Async);
    // A user's exception table leaves out the calls that are said not to throw.
    if (!is_unwound || steps_[repeat.ends.front()].role == Role::kPlain)
      function->setDoesNotThrow();
    return *function;
  }

  llvm::Function& Define(const Repeat& repeat) {
    MachineFunction& function = machine_code_.getOrCreateMachineFunction(Declare(repeat));
    function.setIsOutlined(true);
    function.getProperties().resetIsSSA().resetTracksLiveness().setNoPHIs().setNoVRegs();
    function.getRegInfo().freezeReservedRegs();
    llvm::MachineBasicBlock* block = function.CreateMachineBasicBlock();
    function.push_back(block);
    const Role role = steps_[repeat.ends.front()].role;
    for (const MachineInstr* original : RunOf(repeat.ends.front(), repeat.length)) {
      const llvm::MachineInstrBuilder copy = llvm::BuildMI(block, {}, original->getDesc());
      for (const MachineOperand& operand : EncodedOperands(*original)) {
        // A symbol's name may be freed with the function that it came from.
        if (operand.isSymbol()) {
          copy.addExternalSymbol(function.createExternalSymbolName(operand.getSymbolName()),
                                 operand.getTargetFlags());
        } else {
          copy.add(operand);
        }
      }
      if (role != Role::kReturn) target_.AdaptToCall(*copy);
    }
    if (role == Role::kPlain) target_.AddReturn(*block);
    return function.getFunction();
  }

  // Later passes and rounds have to see all that the run reads and writes.
  void Replace(const Instructions& run, const llvm::Function& outlined) const {
    MachineInstr& last = *run.back();
    const llvm::MachineInstrBuilder transfer = target_.AddTransfer(last, outlined, last.isReturn());
    transfer->setDebugLoc(last.getDebugLoc());
    for (MachineInstr* instruction : run) {
      for (const MachineOperand& operand : instruction->operands()) {
        if (operand.isRegMask()) transfer.add(operand);
        if (!operand.isReg() || !operand.getReg().isValid()) continue;
        if (operand.isDef()) {
          transfer.addReg(operand.getReg(), llvm::RegState::ImplicitDefine);
        } else if (operand.readsReg()) {
          transfer.addReg(operand.getReg(), llvm::RegState::Implicit);
        }
      }
      if (instruction->shouldUpdateAdditionalCallInfo())
        instruction->getMF()->eraseAdditionalCallInfo(instruction);
      instruction->eraseFromParent();
    }
  }

  const OutlinerTarget& target_;
  llvm::MachineModuleInfo& machine_code_;
  int& count_;  // Of the new functions.
  std::vector<OutlinerStep> steps_;
  std::vector<Instructions> instructions_;  // For each step.
  std::map<llvm::FoldingSetNodeID, unsigned> ids_;
};

std::string InstructionSetOf(const llvm::Function& function) {
  std::string text;
  for (const char* name : kProcessorAttributes) {
    llvm::StringRef value = function.getFnAttribute(name).getValueAsString();
    value.consume_back(kSavingFeature);
    text += value.str() + " ";
  }
  return text;
}

// NOLINTBEGIN(readability-identifier-naming)
struct MachineOutliner : llvm::ModulePass {
  static inline char id = 0;
  MachineOutliner() : ModulePass(id) {}

  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.addRequired<llvm::MachineModuleInfoWrapperPass>();
    usage.setPreservesAll();
  }

  bool runOnModule(llvm::Module& module) override {
    llvm::MachineModuleInfo& info = getAnalysis<llvm::MachineModuleInfoWrapperPass>().getMMI();
    const auto target = OutlinerTarget::For(info.getTarget(), info.getContext());
    if (target == nullptr || !AsksForOutliner(module)) return false;
    std::map<std::string, std::vector<MachineFunction*>> by_instruction_set;
    for (const llvm::Function& function : module) {
      MachineFunction* code = info.getMachineFunction(function);
      if (code != nullptr && SuitsOutliner(function) && !function.hasFnAttribute("nooutline") &&
          (!target->LinkRegister().isValid() || code->getRegInfo().tracksLiveness()))
        by_instruction_set[InstructionSetOf(function)].push_back(code);
    }
    int count = 0;
    for (const auto& [instruction_set, functions] : by_instruction_set) {
      for (int round = 0; round < kRounds && OutliningRound(*target, info, count).Run(functions);)
        ++round;
    }
    return count > 0;
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

// It comes after the last pass that every back end runs ahead of LLVM's own outliner.
void InstallOutliner(const llvm::Module& module) {
  if (!AsksForOutliner(module)) return;
  [[maybe_unused]] static const auto* const hook = new llvm::RegisterTargetPassConfigCallback(
      [](auto& /*machine*/, auto& /*passes*/, llvm::TargetPassConfig* config) {
        config->insertPass(&llvm::MachineSanitizerBinaryMetadataID, new MachineOutliner());
      });
}

}  // namespace passgym::service
