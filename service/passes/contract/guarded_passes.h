// passgym-guard<PASS> runs one of LLVM's passes only where what it assumes is true.
// plan::SafePasses puts it in the place of each such pass, and plan/decisions.cc says what they
// assume.
#pragma once

#include <llvm/Passes/PassBuilder.h>

#include "service/passes/context.h"

namespace passgym {

// Each is false if there is no such guard, or if its pass cannot stand in that kind of list.
bool AddGuardedPass(llvm::StringRef pass, llvm::PassBuilder& builder, PassContext& context,
                    llvm::ModulePassManager& passes);
bool AddGuardedPass(llvm::StringRef pass, llvm::PassBuilder& builder, PassContext& context,
                    llvm::FunctionPassManager& passes);
bool AddGuardedPass(llvm::StringRef pass, PassContext& context, llvm::LoopPassManager& passes);

// Whether vector code would flush its subnormal floats to zero, as 32-bit ARM's NEON does.
bool FlushesVectorFloats(const llvm::Function& function);

}  // namespace passgym
