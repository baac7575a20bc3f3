#include "service/cycles/throughput.h"

#include <algorithm>
#include <list>
#include <map>

#include <llvm/ADT/BitVector.h>

#include "base/lru_cache.h"
#include "service/cycles/analyser.h"

namespace passgym::cycles {
namespace {

namespace mca = llvm::mca;

constexpr size_t kCacheBytes = size_t{4} << 20;
constexpr size_t kMeasuredInstructions = 600;  // And as many before them, to fill the pipeline.
constexpr size_t kMaxMeasuredIterations = 96;

// Notes the cycle in which a number of instructions have retired.
class WarmUp final : public mca::HWEventListener {
 public:
  explicit WarmUp(size_t instructions) : left_(instructions) {}

  void onCycleBegin() override { cycles_ += left_ > 0 ? 1 : 0; }
  void onEvent(const mca::HWInstructionEvent& event) override {
    if (event.Type == mca::HWInstructionEvent::Retired && left_ > 0) --left_;
  }
  using HWEventListener::onEvent;

  unsigned cycles() const { return cycles_; }

 private:
  size_t left_;
  unsigned cycles_ = 0;
};

// The analyser follows only registers, so each place in memory borrows one that the code leaves
// unused. This must outlive the instructions' simulation.
class MemoryLinks {
 public:
  MemoryLinks(const llvm::MCRegisterInfo& registers, const Instructions& instructions)
      : registers_(registers), used_(registers.getNumRegUnits()) {
    for (const auto& instruction : instructions) {
      for (const mca::WriteState& write : instruction->getDefs()) Take(write.getRegisterID());
      for (const mca::ReadState& read : instruction->getUses()) Take(read.getRegisterID());
    }
  }

  void Link(const Operation& operation, mca::Instruction& instruction) {
    if (const llvm::MCPhysReg place = operation.loads ? RegisterOf(*operation.loads) : 0) {
      // No operand has this index, so none of the model's bypasses applies.
      constexpr unsigned kNoOperand = 255;
      reads_.push_back({.OpIndex = -1, .UseIndex = kNoOperand, .RegisterID = place});
      instruction.getUses().emplace_back(reads_.back(), place);
    }
    if (const llvm::MCPhysReg place = operation.stores ? RegisterOf(*operation.stores) : 0) {
      writes_.push_back(
          {.OpIndex = -1, .Latency = instruction.getDesc().MaxLatency, .RegisterID = place});
      instruction.getDefs().emplace_back(writes_.back(), place, /*clearsSuperRegs=*/true);
    }
  }

 private:
  void Take(llvm::MCPhysReg number) {
    if (number == 0) return;
    for (const llvm::MCRegUnit unit : registers_.regunits(number)) {
      used_.set(static_cast<unsigned>(unit));
    }
  }

  bool IsSpare(llvm::MCPhysReg number) const {
    return registers_.superregs(number).empty() && !registers_.isConstant(number) &&
           llvm::none_of(registers_.regunits(number),
                         [&](llvm::MCRegUnit unit) { return used_[static_cast<unsigned>(unit)]; });
  }

  // 0 once there are no more.
  llvm::MCPhysReg RegisterOf(unsigned place) {
    const auto [found, is_new] = borrowed_.try_emplace(place, 0);
    for (; is_new && next_ < registers_.getNumRegs(); ++next_) {
      if (!IsSpare(next_)) continue;
      Take(next_);
      found->second = next_;
      break;
    }
    return found->second;
  }

  const llvm::MCRegisterInfo& registers_;
  llvm::BitVector used_;
  llvm::MCPhysReg next_ = 1;
  std::map<unsigned, llvm::MCPhysReg> borrowed_;
  std::list<mca::ReadDescriptor> reads_;
  std::list<mca::WriteDescriptor> writes_;
};

double RunPipeline(const Instructions& instructions, const Analyser& analyser,
                   const llvm::MCSubtargetInfo& cpu) {
  const size_t iterations =
      std::clamp<size_t>(kMeasuredInstructions / instructions.size(), 1, kMaxMeasuredIterations);
  WarmUp warm_up(iterations * instructions.size());
  const std::optional<unsigned> total = analyser.Run(instructions, 2 * iterations, &warm_up);
  if (!total) return static_cast<double>(instructions.size());
  // A slow first instruction lets the rest retire in a burst, which is faster than any steady rate.
  const double issue = static_cast<double>(instructions.size()) / cpu.getSchedModel().IssueWidth;
  return std::max(issue, (*total - warm_up.cycles()) / static_cast<double>(iterations));
}

double Simulate(std::span<const Operation> sequence, const llvm::TargetMachine& machine,
                const llvm::MCSubtargetInfo& cpu) {
  Analyser analyser(machine.getTarget(), *machine.getMCInstrInfo(), *machine.getMCRegisterInfo(),
                    cpu);
  Instructions instructions;
  std::vector<const Operation*> supported;
  for (const Operation& operation : sequence) {
    auto built = analyser.Build(operation.instruction);
    if (built == nullptr) continue;
    instructions.push_back(std::move(built));
    supported.push_back(&operation);
  }
  MemoryLinks links(*machine.getMCRegisterInfo(), instructions);
  for (size_t i = 0; i < instructions.size(); ++i) links.Link(*supported[i], *instructions[i]);
  return static_cast<double>(sequence.size() - instructions.size()) +
         (instructions.empty() ? 0 : RunPipeline(instructions, analyser, cpu));
}

base::Digest KeyOf(std::span<const Operation> sequence, const llvm::MCSubtargetInfo& cpu) {
  std::vector<int64_t> words;
  for (const auto& [instruction, loads, stores] : sequence) {
    words.insert(words.end(), {instruction.getOpcode(), instruction.getNumOperands(),
                               loads.value_or(~0U), stores.value_or(~0U)});
    for (const llvm::MCOperand& operand : instruction) {
      if (operand.isReg()) {
        words.insert(words.end(), {1, operand.getReg().id()});
      } else if (operand.isImm()) {
        words.insert(words.end(), {2, operand.getImm()});
      } else {
        words.push_back(0);  // Which symbol it is makes no difference to a model.
      }
    }
  }
  return base::Digest::Of(cpu.getTargetTriple().str())
      .Then(cpu.getCPU())
      .Then(cpu.getTuneCPU())
      .Then(cpu.getFeatureString())
      .Then({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(int64_t)});
}

}  // namespace

double CyclesPerIteration(std::span<const Operation> sequence, const llvm::TargetMachine& machine,
                          const llvm::MCSubtargetInfo& cpu) {
  thread_local base::LruCache<double> cache(kCacheBytes);
  const base::Digest key = KeyOf(sequence, cpu);
  if (const double* known = cache.Find(key)) return *known;
  const double cycles = Simulate(sequence, machine, cpu);
  cache.Put(key, cycles, 0);
  return cycles;
}

}  // namespace passgym::cycles
