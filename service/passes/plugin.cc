// Our passes as a plugin, so that stock `opt` can replay any result.

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

#include "service/passes/prepare.h"

namespace passgym {
namespace {

struct PreparePass : llvm::PassInfoMixin<PreparePass> {
  static llvm::PreservedAnalyses run(llvm::Module& module,
                                     llvm::ModuleAnalysisManager& /*analyses*/) {
    PrepareModule(module);
    return llvm::PreservedAnalyses::none();
  }
};

void RegisterPasses(llvm::PassBuilder& builder) {
  builder.registerPipelineParsingCallback([](llvm::StringRef name, llvm::ModulePassManager& passes,
                                             llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
    if (name != "passgym-prepare") return false;
    passes.addPass(PreparePass());
    return true;
  });
}

}  // namespace
}  // namespace passgym

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "passgym", PASSGYM_VERSION, passgym::RegisterPasses};
}
