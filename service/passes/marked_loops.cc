#include "service/passes/marked_loops.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/MemorySSAUpdater.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Transforms/Utils/LoopRotationUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "service/passes/contract/guarded_passes.h"

namespace passgym::service {
namespace {

constexpr const char* kRotateMark = "passgym.loop.rotate";
constexpr const char* kUnrollMark = "passgym.loop.unroll";
constexpr unsigned kLargestHeader = 16;  // As at -O2.
constexpr unsigned kMostUnrolledTrips = 64;

bool Rotate(llvm::Loop& loop, llvm::LoopStandardAnalysisResults& results) {
  std::optional<llvm::MemorySSAUpdater> updater;
  if (results.MSSA != nullptr) updater.emplace(results.MSSA);
  return llvm::LoopRotation(&loop, &results.LI, &results.TTI, &results.AC, &results.DT, &results.SE,
                            updater ? &*updater : nullptr,
                            llvm::getBestSimplifyQuery(results, loop.getHeader()->getDataLayout()),
                            /*RotationOnly=*/false, kLargestHeader, /*IsUtilMode=*/false);
}

}  // namespace

std::vector<const llvm::BasicBlock*> LoopHeaders(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  const llvm::SmallPtrSet<const llvm::BasicBlock*, 8> targets(llvm::from_range,
                                                              llvm::make_second_range(back_edges));
  std::vector<const llvm::BasicBlock*> headers;
  for (const llvm::BasicBlock& block : function) {
    if (targets.contains(&block)) headers.push_back(&block);
  }
  return headers;
}

std::optional<MarkLoopsPass> MarkLoopsPass::Parse(llvm::StringRef names, bool unrolls) {
  return MarkLoopsPass{.sites = SiteSet(names), .unrolls = unrolls};
}

llvm::PreservedAnalyses MarkLoopsPass::run(llvm::Module& module,
                                           llvm::ModuleAnalysisManager& analyses) const {
  auto& of_functions =
      analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager();
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasOptNone()) continue;
    plan::Site site{plan::PipelineName(function.getName())};
    for (const llvm::BasicBlock* header : LoopHeaders(function)) {
      ++site.number;
      if (!sites.Has(site)) continue;
      llvm::Loop* loop = of_functions.getResult<llvm::LoopAnalysis>(function).getLoopFor(header);
      if (loop == nullptr || loop->getHeader() != header) continue;
      const bool may_unroll = unrolls && !MayFlushOnceUnrolled(function) &&
                              llvm::hasUnrollTransformation(loop) == llvm::TM_Unspecified;
      llvm::addStringMetadataToLoop(loop, may_unroll ? kUnrollMark : kRotateMark, 1);
    }
  }
  return llvm::PreservedAnalyses::none();
}

std::optional<MarkedLoopPass> MarkedLoopPass::Parse(llvm::StringRef parameter) {
  if (parameter != "rotate" && parameter != "unroll") return std::nullopt;
  return MarkedLoopPass{.unrolls = parameter == "unroll"};
}

llvm::PreservedAnalyses MarkedLoopPass::run(llvm::Loop& loop,
                                            llvm::LoopAnalysisManager& /*analyses*/,
                                            llvm::LoopStandardAnalysisResults& results,
                                            llvm::LPMUpdater& /*updater*/) const {
  const bool is_to_unroll = llvm::getBooleanLoopAttribute(&loop, kUnrollMark);
  if (unrolls) {
    const unsigned trips = is_to_unroll ? results.SE.getSmallConstantTripCount(&loop) : 0;
    if (trips > 0 && trips <= kMostUnrolledTrips)
      llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
    return llvm::PreservedAnalyses::all();
  }
  if ((!is_to_unroll && !llvm::getBooleanLoopAttribute(&loop, kRotateMark)) ||
      !Rotate(loop, results))
    return llvm::PreservedAnalyses::all();
  llvm::PreservedAnalyses preserved = llvm::getLoopPassPreservedAnalyses();
  if (results.MSSA != nullptr) preserved.preserve<llvm::MemorySSAAnalysis>();
  return preserved;
}

}  // namespace passgym::service
