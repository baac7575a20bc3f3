#include "service/passes/pass_setup.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace passgym::service {

PassSetup::PassSetup(llvm::TargetMachine& machine, PassContext& context,
                     const std::function<void(llvm::PassBuilder&)>& extend)
    : builder(&machine, {}, {}, &instrumentation) {
  skip_optnone.registerCallbacks(instrumentation);
  RegisterOurPasses(builder, context);
  if (extend) extend(builder);
  const llvm::TargetLibraryInfoImpl library(machine.getTargetTriple(), machine.Options.VecLib);
  function_analyses.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
  builder.registerModuleAnalyses(module_analyses);
  builder.registerCGSCCAnalyses(cgscc_analyses);
  builder.registerFunctionAnalyses(function_analyses);
  builder.registerLoopAnalyses(loop_analyses);
  builder.crossRegisterProxies(loop_analyses, function_analyses, cgscc_analyses, module_analyses);
}

}  // namespace passgym::service
