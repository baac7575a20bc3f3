// Runs the back end and shows each function's final instructions, instead of writing an object.
#pragma once

#include <functional>
#include <vector>

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/MC/MCInst.h>
#include <llvm/Target/TargetMachine.h>

#include "service/compiler/owned_module.h"

namespace passgym::cycles {

struct Emitted {
  llvm::MCInst instruction;
  const llvm::MachineInstr* source = nullptr;  // Inline assembly is the source of many.
};

// By block number.
using EmittedBlocks = std::vector<std::vector<Emitted>>;

// `visit` is called from inside LLVM: it must not throw, and what it is given lasts only until it
// returns. Throws CompilerFailure.
void VisitMachineCode(
    const service::OwnedModule& module, llvm::TargetMachine& machine,
    const std::function<void(const llvm::MachineFunction&, const EmittedBlocks&)>& visit);

}  // namespace passgym::cycles
