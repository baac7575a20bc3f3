// LLVM's machine code analyser, set up for one processor as llvm-mca sets it up.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/MCA/CustomBehaviour.h>
#include <llvm/MCA/HWEventListener.h>
#include <llvm/MCA/InstrBuilder.h>

namespace passgym::cycles {

using Instructions = std::vector<std::unique_ptr<llvm::mca::Instruction>>;

// For one sequence of instructions, which must not outlive it.
class Analyser {
 public:
  // `cpu` needs a scheduling model.
  Analyser(const llvm::Target& target, const llvm::MCInstrInfo& info,
           const llvm::MCRegisterInfo& registers, const llvm::MCSubtargetInfo& cpu);

  // The next of the sequence. Null if the model lacks it.
  std::unique_ptr<llvm::mca::Instruction> Build(const llvm::MCInst& instruction);

  // The cycles of all the iterations together.
  std::optional<unsigned> Run(const Instructions& instructions, size_t iterations,
                              llvm::mca::HWEventListener* listener = nullptr) const;

 private:
  const llvm::Target& target_;
  const llvm::MCInstrInfo& info_;
  const llvm::MCRegisterInfo& registers_;
  const llvm::MCSubtargetInfo& cpu_;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis_;
  std::unique_ptr<llvm::mca::InstrumentManager> manager_;
  std::unique_ptr<llvm::mca::InstrPostProcess> adjuster_;
  llvm::mca::InstrBuilder builder_;
  llvm::SmallVector<llvm::mca::UniqueInstrument> mode_;  // Such as RISC-V's vector length.
};

}  // namespace passgym::cycles
