#include "service/passes/plan_file.h"

#include <llvm/Support/MemoryBuffer.h>

#include "base/errors.h"
#include "service/passes/registry.h"

namespace passgym::service {

// No exception may reach LLVM.
PlanFile::PlanFile(llvm::StringRef parameter) : path_(plan::PathInPlanPass(parameter)) {
  const auto file = llvm::MemoryBuffer::getFile(path_);
  if (!file) RefuseFile(path_, file.getError().message());
  try {
    replay_ = plan::Replay::Parse((*file)->getBuffer());
  } catch (const base::Error& error) {
    RefuseFile(path_, error.what());
  }
}

void PlanFile::AddPasses(llvm::PassBuilder& builder, const PassContext& context,
                         llvm::ModulePassManager& passes) const try {
  AddPipelineAndOptions(replay_.Lower(), path_, builder, context, passes);
} catch (const base::Error& error) {
  RefuseFile(path_, error.what());
}

void RefuseFile(const std::string& path, const std::string& why) {
  llvm::reportFatalUsageError(llvm::Twine("passgym: ") + path + ": " + why);
}

void AddPipelineAndOptions(const plan::Pipeline& pipeline, const std::string& path,
                           llvm::PassBuilder& builder, const PassContext& context,
                           llvm::ModulePassManager& passes) {
  for (const std::string& option : pipeline.Options()) {
    if (!context.on_option(option.substr(1))) RefuseFile(path, "LLVM refuses " + option);
  }
  // The first pass tells LLVM that all are module passes.
  if (llvm::Error error = builder.parsePassPipeline(passes, "no-op-module," + pipeline.Text()))
    RefuseFile(path, llvm::toString(std::move(error)));
}

void RegisterPlanPass(llvm::PassBuilder& builder, PassContext& context) {
  builder.registerPipelineParsingCallback([&builder, &context](llvm::StringRef text,
                                                               llvm::ModulePassManager& passes,
                                                               PipelineElements /*inner*/) {
    const std::optional<llvm::StringRef> path = ParametersOf(text, plan::kPlanPass);
    if (!path || path->empty()) return false;
    PlanFile(*path).AddPasses(builder, context, passes);
    return true;
  });
}

}  // namespace passgym::service
