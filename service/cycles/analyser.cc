#include "service/cycles/analyser.h"

#include <mutex>

#include <llvm/MCA/Context.h>
#include <llvm/Support/TargetSelect.h>

namespace passgym::cycles {
namespace {

constexpr unsigned kCallLatency = 100;

// A target's own variant of a part of the analyser, or else the general one.
template <typename Part, typename... Arguments>
std::unique_ptr<Part> OwnOrDefault(Part* own, const Arguments&... arguments) {
  return own != nullptr ? std::unique_ptr<Part>(own) : std::make_unique<Part>(arguments...);
}

const llvm::Target* WithOwnParts(const llvm::Target* target) {
  static std::once_flag registered;
  std::call_once(registered, llvm::InitializeAllTargetMCAs);
  return target;
}

}  // namespace

Analyser::Analyser(const llvm::Target& target, const llvm::MCInstrInfo& info,
                   const llvm::MCRegisterInfo& registers, const llvm::MCSubtargetInfo& cpu)
    : target_(*WithOwnParts(&target)),
      info_(info),
      registers_(registers),
      cpu_(cpu),
      analysis_(target.createMCInstrAnalysis(&info)),
      manager_(OwnOrDefault(target.createInstrumentManager(cpu, info), cpu, info)),
      adjuster_(OwnOrDefault(target.createInstrPostProcess(cpu, info), cpu, info)),
      builder_(cpu, info, registers, analysis_.get(), *manager_, kCallLatency) {}

std::unique_ptr<llvm::mca::Instruction> Analyser::Build(const llvm::MCInst& instruction) {
  auto next_mode = manager_->createInstruments(instruction);
  if (!next_mode.empty()) mode_ = std::move(next_mode);
  llvm::SmallVector<llvm::mca::Instrument*> instruments;
  for (const auto& instrument : mode_) instruments.push_back(instrument.get());
  auto built = llvm::expectedToOptional(builder_.createInstruction(instruction, instruments));
  if (!built) return nullptr;
  adjuster_->postProcessInstruction(**built, instruction);
  return std::move(*built);
}

std::optional<unsigned> Analyser::Run(const Instructions& instructions, size_t iterations,
                                      llvm::mca::HWEventListener* listener) const {
  llvm::mca::CircularSourceMgr source(instructions, iterations);
  const auto behaviour =
      OwnOrDefault(target_.createCustomBehaviour(cpu_, source, info_), cpu_, source, info_);
  llvm::mca::Context context(registers_, cpu_);
  // Zeros stand for the model's own widths and queue sizes.
  const llvm::mca::PipelineOptions options(0, 0, 0, 0, 0, 0, /*NoAlias=*/true);
  const auto pipeline = context.createDefaultPipeline(options, source, *behaviour);
  if (listener != nullptr) pipeline->addEventListener(listener);
  return llvm::expectedToOptional(pipeline->run());
}

}  // namespace passgym::cycles
