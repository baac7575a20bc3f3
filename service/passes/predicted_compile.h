// A predictor's plan, made and run inside one compile or link, under the contract.
#pragma once

#include <string>

#include <llvm/Passes/PassBuilder.h>

#include "plan/predict_request.h"
#include "service/passes/context.h"

namespace passgym::service {

// As the builder's parser reads them.
std::string PrintedPasses(llvm::ModulePassManager passes, llvm::PassBuilder& builder);

// `baseline` is the tool's own passes. False if the judge refuses the plan and the reference is the
// tool's own build: the module and LLVM's options are then as they were. Any other refusal is a
// fatal error, as is a fault in the policy's file.
bool RunPrediction(const plan::PredictRequest& request, const std::string& baseline,
                   llvm::PassBuilder& builder, PassContext& context, llvm::Module& module,
                   llvm::ModuleAnalysisManager& analyses);

// The same for clang's pipeline. It is false too if that has a pass, such as a sanitizer's, whose
// work a plan could lose.
bool RunPredictionInClang(const plan::PredictRequest& request, llvm::PassBuilder& builder,
                          PassContext& context, llvm::Module& module,
                          llvm::ModuleAnalysisManager& analyses);

void WarnOfNoPrediction(llvm::StringRef subject, llvm::StringRef obstacle);

}  // namespace passgym::service
