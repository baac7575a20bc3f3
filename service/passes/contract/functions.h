// Questions about a function that several guards ask.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace llvm {
class IRBuilderBase;
}  // namespace llvm

namespace passgym::service {

using FunctionGroup = llvm::SetVector<llvm::Function*>;

// The calls in a function, as a list that stays valid while they are changed.
llvm::SmallVector<llvm::CallBase*> CallsIn(llvm::Function& function);

// The calls of which it is the callee.
llvm::SmallVector<llvm::CallBase*> CallsTo(llvm::Function& function);

// Through aliases too. Null for a call through a pointer, and for inline assembly.
llvm::Function* CalleeOf(const llvm::CallBase& call);

// With the defined functions that they call, or that call them, directly or not.
FunctionGroup WithCallees(FunctionGroup functions);
FunctionGroup WithCallers(FunctionGroup functions);

// passgym-guard<strip> keeps a function's name in this attribute.
inline constexpr const char* kStrippedName = "passgym-name";
llvm::StringRef SourceName(const llvm::Function& function);

// One that the source gave it.
bool HasOwnSection(const llvm::Function& function);

bool IsInterruptHandler(const llvm::Function& function);

bool IsUsualConvention(llvm::CallingConv::ID convention);

// Whether it is entered and left as any C function is, by code that the compiler writes.
bool HasUsualFrame(const llvm::Function& function);

// Empty assembly that gives the same value, of at most a register's size. The back end cannot see
// through it. If it `stays`, it also keeps its place among calls.
llvm::Value* Opaque(llvm::Value* value, bool stays, llvm::IRBuilderBase& builder);

// Whether it is inline assembly of any other kind.
bool IsRealAssembly(const llvm::CallBase& call);

// Whether it looks at the frame that it runs in, or may do so, as inline assembly may.
bool SeesItsFrame(const llvm::Function& function);

// Whether hardening or live patching counts on certain instructions at its entry or its returns.
bool HasPrescribedCode(const llvm::Function& function);

// The mark of a module that the linker has merged. Its reference is the linker's own passes.
inline constexpr const char* kLinked = "passgym.linked";
inline bool IsLinked(const llvm::Module& module) {
  return module.getNamedMetadata(kLinked) != nullptr;
}

// The mark of passgym-unguarded, with which the campaign shows that it finds what our own passes'
// tests prevent. passgym-protect removes it, and plan::SafePasses the pass.
inline constexpr const char* kUnguarded = "passgym.unguarded";
bool IsUnguarded(const llvm::Module& module);

enum class Library { kNone, kC, kMath, kCxx };

// The standard library that is sure to define a symbol that the module does not.
Library LibraryOf(const llvm::GlobalValue& symbol);

}  // namespace passgym::service
