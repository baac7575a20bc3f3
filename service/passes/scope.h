// passgym-only<f;g>(PASSES) runs function or loop passes on the named functions alone, and
// passgym-except<f;g>(PASSES) on all others. A name that no function has is no error.
#pragma once

#include <utility>

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

#include "service/api/function_names.h"
#include "service/passes/parameters.h"

namespace passgym {

class FunctionSet {
 public:
  explicit FunctionSet(llvm::StringRef names) {
    for (const llvm::StringRef name : Pieces(names, ';')) names_.insert(name);
  }

  bool Has(const llvm::Function& function) const {
    return names_.contains(function.getName()) || names_.contains(PipelineName(function.getName()));
  }
  bool Has(const llvm::Loop& loop) const { return Has(*loop.getHeader()->getParent()); }

 private:
  llvm::StringSet<> names_;
};

template <typename Manager>
class ScopePass : public llvm::PassInfoMixin<ScopePass<Manager>> {
 public:
  ScopePass(FunctionSet functions, bool runs_on_them, Manager passes)
      : functions_(std::move(functions)), runs_on_them_(runs_on_them), passes_(std::move(passes)) {}

  template <typename Unit, typename... Rest>
    requires requires(Manager passes, Unit& unit, Rest&... rest) { passes.run(unit, rest...); }
  llvm::PreservedAnalyses run(Unit& unit, Rest&... rest) {
    return functions_.Has(unit) == runs_on_them_ ? passes_.run(unit, rest...)
                                                 : llvm::PreservedAnalyses::all();
  }

 private:
  FunctionSet functions_;
  bool runs_on_them_;
  Manager passes_;
};

}  // namespace passgym
