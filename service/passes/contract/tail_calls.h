// Clause 3: a call that may recur, and that clang makes a jump, stays a jump.
#pragma once

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/PassManager.h>

namespace passgym::service {

// Whether it points into a local variable.
bool IsOnStack(const llvm::Value* value);

// Whether the variable is aligned more strictly than the stack is.
bool NeedsRealignment(const llvm::AllocaInst& slot);

// Whether its caller does nothing more than return its result. Also of unoptimised IR.
bool IsInTailPosition(const llvm::CallBase& call);

// For a call in tail position: whether the back end will make it a jump, as far as IR can tell.
bool BecomesJump(const llvm::CallBase& call);

// The same, but false wherever the answer depends on more than registers, as with a result or an
// argument in memory.
bool IsSureJump(const llvm::CallBase& call);

// Whether it runs code that the module does not have, and that may call back.
bool LeavesModule(const llvm::CallBase& call);

// Whether a chain of calls in tail position may lead from it back to its caller, in this module or
// through another. Any other cycle grows the stack in clang's build too.
bool MayRecur(const llvm::CallBase& call);

// Whether inlining it would put a variable whose address escapes into a frame that a later call,
// which may recur, leaves by a jump. LLVM then makes no such jump.
bool InliningRulesOutJump(const llvm::CallBase& call);

// Whether its arguments keep it from being a jump, and its callee ends in a call that may recur.
// That one can be a jump only if the callee is inlined.
bool JumpNeedsInlining(const llvm::CallBase& call);

// Whether it may keep the address of a variable in a frame that a later call would leave by a jump.
// Inlining might show that it does not. The callee's attributes have to be inferred.
bool CaptureRulesOutJump(const llvm::CallBase& call);

// Makes jumps of the calls that may recur and can be jumps.
void KeepJumps(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);

}  // namespace passgym::service
