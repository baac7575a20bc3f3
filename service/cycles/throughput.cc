#include "service/cycles/throughput.h"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include <llvm/ADT/BitVector.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/MCA/Context.h>
#include <llvm/MCA/CustomBehaviour.h>
#include <llvm/MCA/HWEventListener.h>
#include <llvm/MCA/InstrBuilder.h>
#include <llvm/Support/TargetSelect.h>

#include "service/support/lru_cache.h"

namespace passgym::cycles {
namespace {

namespace mca = llvm::mca;
using Instructions = std::vector<std::unique_ptr<mca::Instruction>>;

constexpr size_t kCacheBytes = size_t{4} << 20;
constexpr size_t kMeasuredInstructions = 600;  // And as many before them, to fill the pipeline.
constexpr size_t kMaxMeasuredIterations = 96;

// A target's own variant of a part of the analyser, or else the general one.
template <typename Part, typename... Arguments>
std::unique_ptr<Part> OwnOrDefault(Part* own, const Arguments&... arguments) {
  return own != nullptr ? std::unique_ptr<Part>(own) : std::make_unique<Part>(arguments...);
}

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

double RunPipeline(const Instructions& instructions, const llvm::TargetMachine& machine,
                   const llvm::MCSubtargetInfo& cpu) {
  const size_t iterations =
      std::clamp<size_t>(kMeasuredInstructions / instructions.size(), 1, kMaxMeasuredIterations);
  const llvm::MCInstrInfo& info = *machine.getMCInstrInfo();
  mca::CircularSourceMgr source(instructions, 2 * iterations);
  const auto behaviour =
      OwnOrDefault(machine.getTarget().createCustomBehaviour(cpu, source, info), cpu, source, info);
  mca::Context context(*machine.getMCRegisterInfo(), cpu);
  // Zeros stand for the model's own widths and queue sizes.
  const mca::PipelineOptions options(0, 0, 0, 0, 0, 0, /*NoAlias=*/true);
  const auto pipeline = context.createDefaultPipeline(options, source, *behaviour);
  WarmUp warm_up(iterations * instructions.size());
  pipeline->addEventListener(&warm_up);
  const std::optional<unsigned> total = llvm::expectedToOptional(pipeline->run());
  if (!total) return static_cast<double>(instructions.size());
  // A slow first instruction lets the rest retire in a burst, which is faster than any steady rate.
  const double issue = static_cast<double>(instructions.size()) / cpu.getSchedModel().IssueWidth;
  return std::max(issue, (*total - warm_up.cycles()) / static_cast<double>(iterations));
}

double Simulate(std::span<const Operation> sequence, const llvm::TargetMachine& machine,
                const llvm::MCSubtargetInfo& cpu) {
  const llvm::Target& target = machine.getTarget();
  const llvm::MCInstrInfo& info = *machine.getMCInstrInfo();
  const std::unique_ptr<llvm::MCInstrAnalysis> analysis(target.createMCInstrAnalysis(&info));
  const auto manager = OwnOrDefault(target.createInstrumentManager(cpu, info), cpu, info);
  const auto adjuster = OwnOrDefault(target.createInstrPostProcess(cpu, info), cpu, info);
  mca::InstrBuilder builder(cpu, info, *machine.getMCRegisterInfo(), analysis.get(), *manager,
                            /*CallLatency=*/0);

  Instructions instructions;
  std::vector<const Operation*> supported;
  llvm::SmallVector<mca::UniqueInstrument> mode;  // Such as RISC-V's vector length.
  for (const Operation& operation : sequence) {
    auto next_mode = manager->createInstruments(operation.instruction);
    if (!next_mode.empty()) mode = std::move(next_mode);
    llvm::SmallVector<mca::Instrument*> instruments;
    for (const mca::UniqueInstrument& instrument : mode) instruments.push_back(instrument.get());
    auto built =
        llvm::expectedToOptional(builder.createInstruction(operation.instruction, instruments));
    if (!built) continue;
    adjuster->postProcessInstruction(**built, operation.instruction);
    instructions.push_back(std::move(*built));
    supported.push_back(&operation);
  }
  MemoryLinks links(*machine.getMCRegisterInfo(), instructions);
  for (size_t i = 0; i < instructions.size(); ++i) links.Link(*supported[i], *instructions[i]);
  return static_cast<double>(sequence.size() - instructions.size()) +
         (instructions.empty() ? 0 : RunPipeline(instructions, machine, cpu));
}

Digest KeyOf(std::span<const Operation> sequence, const llvm::MCSubtargetInfo& cpu) {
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
  return Digest::Of(cpu.getTargetTriple().str())
      .Then(cpu.getCPU())
      .Then(cpu.getTuneCPU())
      .Then(cpu.getFeatureString())
      .Then({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(int64_t)});
}

}  // namespace

double CyclesPerIteration(std::span<const Operation> sequence, const llvm::TargetMachine& machine,
                          const llvm::MCSubtargetInfo& cpu) {
  static std::once_flag registered;
  std::call_once(registered, llvm::InitializeAllTargetMCAs);
  thread_local LruCache<double> cache(kCacheBytes);
  const Digest key = KeyOf(sequence, cpu);
  if (const double* known = cache.Find(key)) return *known;
  const double cycles = Simulate(sequence, machine, cpu);
  cache.Put(key, cycles, 0);
  return cycles;
}

}  // namespace passgym::cycles
