// Rotating or fully unrolling single loops, which -Oz does for none. passgym-rotate-loops<SITE;...>
// and passgym-unroll-loops<SITE;...> mark loops, and the marks survive inlining. The loop passes
// passgym-marked-loop<rotate> and passgym-marked-loop<unroll> then act on them.
#pragma once

#include <optional>
#include <vector>

#include <llvm/Transforms/Scalar/LoopPassManager.h>

#include "service/passes/scope.h"

namespace passgym::service {

// The blocks that a back edge leads to, in the order in which sites number loops.
std::vector<const llvm::BasicBlock*> LoopHeaders(const llvm::Function& function);

// Passes over a loop that has a pragma of the source's for unrolling.
struct MarkLoopsPass : llvm::PassInfoMixin<MarkLoopsPass> {
  static std::optional<MarkLoopsPass> Parse(llvm::StringRef names, bool unrolls);
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;

  SiteSet sites;
  bool unrolls;
};

// Either mark asks for rotation. To unroll, it leaves word for the loop-unroll-full that follows,
// if the loop has a small constant number of trips.
struct MarkedLoopPass : llvm::PassInfoMixin<MarkedLoopPass> {
  static std::optional<MarkedLoopPass> Parse(llvm::StringRef parameter);
  llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& analyses,
                              llvm::LoopStandardAnalysisResults& results,
                              llvm::LPMUpdater& updater) const;

  bool unrolls;
};

}  // namespace passgym::service
