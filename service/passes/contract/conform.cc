#include "service/passes/contract/conform.h"

#include "service/passes/contract/back_end.h"
#include "service/passes/contract/back_end_faults.h"
#include "service/passes/contract/excess_precision.h"
#include "service/passes/contract/helpers.h"
#include "service/passes/contract/library_calls.h"
#include "service/passes/contract/preemption.h"
#include "service/passes/contract/private_copies.h"
#include "service/passes/contract/tail_calls.h"
#include "service/passes/linked_calls.h"

namespace passgym::service {

std::optional<ConformPass> ConformPass::Parse(llvm::StringRef parameters, PassContext& context) {
  return ConformPass{.out_of_line = SiteSet(parameters), .context = &context};
}

llvm::PreservedAnalyses ConformPass::run(llvm::Module& module,
                                         llvm::ModuleAnalysisManager& analyses) const {
  analyses.invalidate(module, llvm::PreservedAnalyses::none());
  StopSharingCopies(module, out_of_line);
  KeepJumps(module,
            analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager());
  if (context->Sets("enable-ipra")) LimitIpra(module, *context);
  if (context->Sets("enable-machine-outliner")) LimitOutliner(module, *context);
  OutlineOnlyWithShortJumps(module, *context);
  KeepDivisionsAfterCalls(module, *context);
  KeepMovesPredicated(module);
  KeepProloguesAtEntry(module);
  CallNoHelperForSize(module);
  ExpandCopiesInIdioms(module);
  BindInlinedExportsLocally(module);
  DefineSavingRoutines(module);
  ShowOptionsInX87Code(module, *context);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
