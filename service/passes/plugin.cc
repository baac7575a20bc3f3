// Our passes as a plugin, so that stock `opt` can replay any result, and clang can run a pipeline
// in place of its own. For clang, see driver/plan.cc.

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

#include "service/passes/pass_setup.h"
#include "service/passes/tying.h"

namespace passgym {
namespace {

// A pipeline may be longer than one argument can be, so it comes in pieces.
// NOLINTBEGIN(bugprone-throwing-static-initialization)
llvm::cl::list<std::string> for_code(
    "passgym-passes", llvm::cl::desc("Passes to run just before clang generates code"));
llvm::cl::list<std::string> for_ir(
    "passgym-ir-passes", llvm::cl::desc("Passes to run in place of clang's, where it writes IR"));
// NOLINTEND(bugprone-throwing-static-initialization)

// A report's opt_args give every option on the command line, which holds for the whole run. Where
// only its passes were copied, the option holds from its place in them.
bool SetUnlessGiven(llvm::StringRef text) {
  const auto [name, value] = text.split('=');
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option == nullptr) return false;
  return option->getNumOccurrences() > 0 || !option->addOccurrence(0, name, value);
}

void AddPipeline(llvm::PassBuilder& builder, const llvm::cl::list<std::string>& pieces,
                 llvm::ModulePassManager& passes) {
  if (llvm::Error error = builder.parsePassPipeline(passes, llvm::join(pieces, "")))
    llvm::reportFatalUsageError(std::move(error));
  passes.addPass(llvm::VerifierPass());
}

struct EndOfOptimisation : llvm::PassInfoMixin<EndOfOptimisation> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  llvm::PreservedAnalyses run(llvm::Module& /*module*/, llvm::ModuleAnalysisManager& /*analyses*/) {
    callbacks->registerShouldRunOptionalPassCallback(
        [](llvm::StringRef, const llvm::Any&) { return false; });
    return llvm::PreservedAnalyses::all();
  }

  llvm::PassInstrumentationCallbacks* callbacks;
};

// A plugin cannot take passes out of clang's pipeline. It can have all but the required ones
// skipped.
void Register(llvm::PassBuilder& builder) {
  RegisterOurPasses(builder, SetUnlessGiven);
  if (for_ir.empty()) return;
  builder.registerPipelineStartEPCallback(
      [&builder, is_added = false](llvm::ModulePassManager& passes,
                                   llvm::OptimizationLevel /*level*/) mutable {
        if (std::exchange(is_added, true)) return;  // Ours may have default<O3> in it.
        AddPipeline(builder, for_ir, passes);
        passes.addPass(EndOfOptimisation{.callbacks = builder.getPassInstrumentationCallbacks()});
      });
}

// A saved pipeline may meet other code and flags than those that it was found for.
void DropUnsafeOptions(const llvm::Module& module, llvm::StringRef pipeline) {
  for (const auto& [name, suits] :
       {std::pair("enable-ipra", &SuitsIpra), {"enable-machine-outliner", &SuitsOutliner}}) {
    const auto is_unfit = [&](const llvm::Function& function) {
      return !function.isDeclarationForLinker() && !suits(function);
    };
    if (pipeline.contains(std::string("passgym-option<") + name) && llvm::any_of(module, is_unfit))
      llvm::cl::getRegisteredOptions().lookup(name)->reset();
  }
}

bool BeforeCodeGeneration(llvm::Module& module, llvm::TargetMachine& machine,
                          llvm::CodeGenFileType /*type*/, llvm::raw_pwrite_stream& /*output*/) {
  if (for_code.empty()) return false;
  PassSetup setup(machine, SetUnlessGiven);
  llvm::ModulePassManager passes;
  AddPipeline(setup.builder, for_code, passes);
  passes.run(module, setup.module_analyses);
  DropUnsafeOptions(module, llvm::join(for_code, ""));
  return false;  // Clang goes on to generate the code.
}

}  // namespace
}  // namespace passgym

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "passgym", PASSGYM_VERSION, passgym::Register,
          passgym::BeforeCodeGeneration};
}
