// passgym-apart<PATTERN;...|OPTION;...|OPTION;...>(PASSES) gives some functions a whole pipeline of
// their own. It runs PASSES on a copy of the module that has only them and what they use, and puts
// the results back. Later passes leave those alone, until passgym-rejoin.
//
// The first options, each NAME=VALUE, hold while PASSES run. The second are the module's, since
// LLVM cannot tell what an option was before.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <llvm/IR/PassManager.h>

namespace llvm {
class PassBuilder;
}

namespace passgym::service {

// The attribute of a function that has had its passes.
inline constexpr const char* kIsApart = "passgym-apart";

struct ApartPass : llvm::PassInfoMixin<ApartPass> {
  static std::optional<ApartPass> Parse(llvm::StringRef parameters, std::string passes,
                                        llvm::PassBuilder& builder);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  // As for fnmatch, on a function's name in IR, or on its C++ name without parameters.
  std::vector<std::string> patterns;
  std::vector<std::string> options;
  std::vector<std::string> outer_options;
  std::string passes;
  llvm::PassBuilder* builder;
};

struct RejoinPass : llvm::PassInfoMixin<RejoinPass> {
  static std::optional<RejoinPass> Parse(llvm::StringRef parameters);
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);
};

}  // namespace passgym::service
