#include "service/passes/plan_file.h"

#include <llvm/Support/MemoryBuffer.h>

#include "base/errors.h"
#include "plan/plan_json.h"

namespace passgym::service {
namespace {

[[noreturn]] void RefusePlan(const std::string& path, const std::string& why) {
  llvm::reportFatalUsageError(llvm::Twine("passgym: ") + path + ": " + why);
}

// No exception may reach LLVM.
std::string PassesInFile(const std::string& path, const PassContext& context) try {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) RefusePlan(path, file.getError().message());
  const plan::Pipeline pipeline = plan::Replay::Parse((*file)->getBuffer()).Lower();
  for (const std::string& option : pipeline.Options()) {
    if (!context.on_option(option.substr(1))) RefusePlan(path, "LLVM refuses " + option);
  }
  return pipeline.Text();
} catch (const base::Error& error) {
  RefusePlan(path, error.what());
}

}  // namespace

void RegisterPlanPass(llvm::PassBuilder& builder, PassContext& context) {
  builder.registerPipelineParsingCallback(
      [&builder, &context](llvm::StringRef text, llvm::ModulePassManager& passes,
                           llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
        if (!text.consume_front(plan::kPlanPass) || !text.consume_front("<") ||
            !text.consume_back(">"))
          return false;
        const std::string path = plan::PathInPlanPass(text);
        // The first pass tells LLVM that all are module passes.
        if (llvm::Error error =
                builder.parsePassPipeline(passes, "no-op-module," + PassesInFile(path, context)))
          RefusePlan(path, llvm::toString(std::move(error)));
        return true;
      });
}

}  // namespace passgym::service
