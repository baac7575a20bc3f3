// passgym-guard<PASS> runs one of LLVM's passes only where what it assumes is true.
// plan::SafePasses puts it in the place of each such pass, and plan/decisions.cc says what they
// assume.
#pragma once

#include <llvm/Passes/PassBuilder.h>

#include "service/passes/context.h"

namespace passgym::service {

// Each is false if there is no such guard, or if its pass cannot stand in that kind of list.
bool AddGuardedPass(llvm::StringRef pass, llvm::PassBuilder& builder, PassContext& context,
                    llvm::ModulePassManager& passes);
bool AddGuardedPass(llvm::StringRef pass, llvm::PassBuilder& builder, PassContext& context,
                    llvm::FunctionPassManager& passes);
bool AddGuardedPass(llvm::StringRef pass, PassContext& context, llvm::LoopPassManager& passes);

// The guard of -slp-threshold, for 32-bit ARM.
void KeepFloatsOffNeon(llvm::Module& module);

// Whether vector code would flush its subnormal floats to zero, as 32-bit ARM's NEON does.
bool FlushesVectorFloats(const llvm::Function& function);

// Whether it does, or one that may be inlined into it. Unrolling shows such floats to the
// vectoriser.
bool MayFlushOnceUnrolled(llvm::Function& function);

}  // namespace passgym::service
