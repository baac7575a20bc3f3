// Shorter ways to make calls, which only a linked program allows. Elsewhere these do nothing.
#pragma once

#include <optional>

#include <llvm/IR/PassManager.h>

namespace passgym::service {

// passgym-no-plt has an x86-64 executable call the C library's functions through the GOT, where
// that takes fewer bytes than an entry in the PLT. The loader then binds them at the start, so it
// keeps to functions that are sure to be there.
struct NoPltPass : llvm::PassInfoMixin<NoPltPass> {
  static std::optional<NoPltPass> Parse(llvm::StringRef /*parameters*/) { return NoPltPass(); }

  // NOLINTNEXTLINE(readability-identifier-naming)
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);
};

// The next function puts this at the end of the target's features.
inline constexpr const char* kSavingFeature = ",+save-restore";

// Has a RISC-V function call shared routines to save and restore its registers.
void ShareSavingOfRegisters(llvm::Function& function);

// Defines those routines if they are needed, since the link may have no library that does.
void DefineSavingRoutines(llvm::Module& module);

}  // namespace passgym::service
