// The cycles that a sequence of instructions takes, from LLVM's machine code analyser.
#pragma once

#include <optional>
#include <span>

#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace passgym::cycles {

struct Operation {
  llvm::MCInst instruction;
  // Numbers for places in memory. A load waits for the last store to its place: the analyser alone
  // would let a sum that is kept in memory run faster than one in a register.
  std::optional<unsigned> loads;
  std::optional<unsigned> stores;
};

// The cycles of one repetition once the pipeline has filled. An instruction that the model lacks
// counts as one cycle. `cpu` needs a scheduling model, and the sequence must not call or return.
// Recent answers are remembered.
double CyclesPerIteration(std::span<const Operation> sequence, const llvm::TargetMachine& machine,
                          const llvm::MCSubtargetInfo& cpu);

}  // namespace passgym::cycles
