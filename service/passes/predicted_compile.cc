#include "service/passes/predicted_compile.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "base/errors.h"
#include "models/prediction.h"
#include "models/predictor_file.h"
#include "plan/judge.h"
#include "plan/lowering.h"
#include "plan/suits.h"
#include "service/passes/contract/functions.h"
#include "service/passes/contract/guarded_compile.h"
#include "service/passes/contract/reference.h"
#include "service/passes/plan_file.h"
#include "service/passes/replace_module.h"

namespace passgym::service {
namespace {

std::vector<std::string> GivenOptions() {
  std::vector<std::string> given;
  for (const auto& entry : llvm::cl::getRegisteredOptions()) {
    if (entry.second->getNumOccurrences() > 0) given.push_back("-" + entry.second->ArgStr.str());
  }
  return given;
}

// No exception may reach LLVM.
plan::Pipeline PredictedPipeline(const plan::PredictRequest& request, const std::string& baseline,
                                 const plan::Compilation& compilation,
                                 models::ProgramFeatures features) try {
  const auto file = llvm::MemoryBuffer::getFile(request.policy);
  if (!file) RefuseFile(request.policy, file.getError().message());
  const models::Policy policy = models::ParsePredictorFile((*file)->getBuffer());
  const models::Prediction prediction(
      std::get<models::Predictor>(policy.body), std::move(features),
      [&](const plan::Choice& choice) { return plan::Suits(choice, compilation); });
  return plan::Lower(prediction.Plan(), [&](std::string_view /*name*/) { return baseline; })
      .pipeline;
} catch (const base::Error& error) {
  RefuseFile(request.policy, error.what());
}

// The first that plain clang never runs at -Oz. Empty if there is none.
std::string ForeignPass(llvm::ModulePassManager& passes, const llvm::Module& module) {
  llvm::PipelineTuningOptions all;
  all.SLPVectorization = all.LoopInterchange = all.MergeFunctions = all.CallGraphProfile = true;
  const std::unique_ptr<llvm::TargetMachine> machine = MachineFor(module);
  llvm::StringSet<> known = {"AssignmentTrackingPass"};  // For -g.
  llvm::PassBuilder(machine.get(), all)
      .buildPerModuleDefaultPipeline(llvm::OptimizationLevel::Oz)
      .printPipeline(llvm::nulls(), [&](llvm::StringRef type) { return known.insert(type), type; });
  std::string foreign;
  passes.printPipeline(llvm::nulls(), [&](llvm::StringRef type) {
    if (foreign.empty() && !known.contains(type)) foreign = type;
    return type;
  });
  return foreign;
}

}  // namespace

std::string PrintedPasses(llvm::ModulePassManager passes, llvm::PassBuilder& builder) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  passes.printPipeline(stream, [&](llvm::StringRef type) {
    return builder.getPassInstrumentationCallbacks()->getPassNameForClassName(type);
  });
  return text;
}

bool RunPrediction(const plan::PredictRequest& request, const std::string& baseline,
                   llvm::PassBuilder& builder, PassContext& context, llvm::Module& module,
                   llvm::ModuleAnalysisManager& analyses) {
  const plan::Compilation compilation{module.getTargetTriple().str(), IsLinked(module),
                                      request.flags, GivenOptions()};
  const std::unique_ptr<llvm::Module> input =
      request.level == "Oz" ? llvm::CloneModule(module) : nullptr;
  GuardedCompile guards(request.level, "", context);
  models::ProgramFeatures features;
  guards.Open(module, analyses, &features);
  analyses.invalidate(module, llvm::PreservedAnalyses::none());

  const plan::Pipeline pipeline =
      PredictedPipeline(request, baseline, compilation, std::move(features));
  llvm::ModulePassManager passes;
  AddPipelineAndOptions(pipeline, request.policy, builder, context, passes);
  passes.run(module, analyses);
  std::string refusal = guards.Close(module, analyses);
  analyses.invalidate(module, llvm::PreservedAnalyses::none());
  if (llvm::verifyModule(module)) refusal = "the predicted plan gives invalid IR";
  if (refusal.empty()) return true;
  if (input == nullptr) llvm::reportFatalUsageError(llvm::StringRef(refusal));

  for (const std::string& option : GivenOptions()) {
    if (!llvm::is_contained(compilation.options, option))
      llvm::cl::getRegisteredOptions().lookup(option.substr(1))->reset();
  }
  analyses.clear();
  Empty(module);
  MoveContent(*input, module);
  return false;
}

bool RunPredictionInClang(const plan::PredictRequest& request, llvm::PassBuilder& builder,
                          PassContext& context, llvm::Module& module,
                          llvm::ModuleAnalysisManager& analyses) {
  llvm::ModulePassManager own = builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::Oz);
  if (const std::string foreign = ForeignPass(own, module); !foreign.empty()) {
    if (request.level != "Oz")
      llvm::reportFatalUsageError("a plan would leave out the work of " + llvm::Twine(foreign));
    WarnOfNoPrediction(module.getSourceFileName(), foreign + ", whose work a plan could lose");
    return false;
  }
  return RunPrediction(request, PrintedPasses(std::move(own), builder), builder, context, module,
                       analyses);
}

void WarnOfNoPrediction(llvm::StringRef subject, llvm::StringRef obstacle) {
  llvm::errs() << "passgym: warning: " << subject << ": built with no prediction, since it has "
               << obstacle << '\n';
}

}  // namespace passgym::service
