// LLVM's instrumented profile without its run-time library or its files, so that a pipeline can
// carry the profile that it was tuned with.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <llvm/IR/PassManager.h>

namespace passgym::service {

// passgym-instrument adds LLVM's edge counters, and a vote on each integer argument of each
// function with a loop. At exit the program writes them out, as service/api/profile.h describes.
// With <LABEL;PATH>, it is one module of many: see InstrumentStep there.
struct InstrumentPass : llvm::PassInfoMixin<InstrumentPass> {
  static std::optional<InstrumentPass> Parse(llvm::StringRef parameters);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  std::string label;
  std::string path;
};

// passgym-profile<ID=COUNT:COUNT...;...> turns those counters into branch weights. An id stands for
// a function's name and control flow, so a function that has changed since is left alone.
struct ProfilePass : llvm::PassInfoMixin<ProfilePass> {
  static std::optional<ProfilePass> Parse(llvm::StringRef parameters);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  std::map<uint32_t, std::vector<uint64_t>> counts;
};

}  // namespace passgym::service
