// The contract inside one run of clang, where there is no Problem to hold a pipeline to it. A
// stored pipeline may meet any source, so the guards are spelled here, for the module at hand.
#pragma once

#include <string>

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/PassManager.h>

#include "models/code_features.h"
#include "plan/traits.h"
#include "service/passes/context.h"

namespace passgym::service {

class GuardedCompile {
 public:
  // `reference` is the level and liberties as passgym-protect takes them. Notes are printed after
  // `note_prefix`, unless that is empty.
  GuardedCompile(std::string reference, std::string note_prefix, PassContext& context);

  void AddOpening(llvm::ModulePassManager& passes);

  // A result that the judge refuses is a fatal error, and the launcher then builds the reference.
  void AddClosing(llvm::ModulePassManager& passes);

  // For a compile whose result is linked with LTO. Tells the link what the reference's level was.
  void AddNoteForLink(llvm::ModulePassManager& passes) const;

  // What those passes do. `features` are of the module as it was, and come from the judge's run
  // where they can. Close returns the judge's refusal, or nothing.
  void Open(llvm::Module& module, llvm::ModuleAnalysisManager& analyses,
            models::ProgramFeatures* features);
  std::string Close(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);

 private:
  std::string reference_;
  std::string note_prefix_;
  PassContext& context_;
  plan::Traits traits_;        // Of the reference.
  llvm::StringSet<> symbols_;  // Of the input.
  std::string out_of_line_;    // As the guards take them.
};

}  // namespace passgym::service
