// passgym-specialize<FUNCTION|FACT;...|FACT;...> gives a function one more version for each list of
// facts, behind a test at its entry. Other calls take the general path, which stays as it was.
//
// A fact is about the argument at a position: `0=61` (its value), `1=null`, or `2:400` (the
// function reaches at most 400 bytes through it). Where every pointer has a fact, the test also
// makes sure that those bytes do not overlap, and the version is compiled as if with `restrict`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <llvm/IR/PassManager.h>

namespace passgym::service {

// The attribute of a function whose own body is now only the general path.
inline constexpr const char* kHasVersions = "passgym-versions";

struct SpecializePass : llvm::PassInfoMixin<SpecializePass> {
  struct Facts {
    std::map<unsigned, int64_t> values;  // Zero stands for null.
    std::map<unsigned, uint64_t> extents;
  };

  static std::optional<SpecializePass> Parse(llvm::StringRef parameters);

  // Does nothing if the function is gone, has other arguments by now, or has versions already.
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  std::string function_name;
  std::vector<Facts> versions;
};

}  // namespace passgym::service
