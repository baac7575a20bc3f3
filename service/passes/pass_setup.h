// A pass builder and its analyses, set up as `opt` has them, with our own passes.
#pragma once

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>

#include "service/passes/registry.h"

namespace passgym::service {

struct PassSetup {
  // `extend` may give the builder more passes and analyses.
  PassSetup(llvm::TargetMachine& machine, PassContext& context,
            const std::function<void(llvm::PassBuilder&)>& extend = {});

  llvm::PassInstrumentationCallbacks instrumentation;
  llvm::OptNoneInstrumentation skip_optnone{/*DebugLogging=*/false};
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loop_analyses;
  llvm::FunctionAnalysisManager function_analyses;
  llvm::CGSCCAnalysisManager cgscc_analyses;
  llvm::ModuleAnalysisManager module_analyses;
};

}  // namespace passgym::service
