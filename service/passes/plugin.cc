// Our passes as a plugin, so that stock `opt` can replay any result, and clang and ld.lld can run a
// pipeline in place of their own. For clang, see driver/compile_flags.cc.

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

#include "service/passes/contract/guarded_compile.h"
#include "service/passes/link_time.h"
#include "service/passes/pass_setup.h"
#include "service/passes/plan_file.h"
#include "service/passes/predicted_compile.h"
#include "service/passes/stock_back_end.h"

namespace passgym::service {
namespace {

// A pipeline may be longer than one argument can be, so it comes in pieces.
// NOLINTBEGIN(bugprone-throwing-static-initialization)
llvm::cl::list<std::string> for_code(
    "passgym-passes", llvm::cl::desc("Passes to run just before clang generates code"));
llvm::cl::list<std::string> for_ir(
    "passgym-ir-passes", llvm::cl::desc("Passes to run in place of clang's, where it writes IR"));
llvm::cl::opt<std::string> first_passes(
    "passgym-first", llvm::cl::desc("Passes that make the input what the reference is built from"));
llvm::cl::opt<std::string> reference(
    "passgym-reference",
    llvm::cl::desc("Hold the compile to the contract. The value is as for passgym-protect"));
llvm::cl::list<std::string> our_options(
    "passgym-ours", llvm::cl::desc("An option that is the launcher's, and not the command's own"));
llvm::cl::opt<std::string> note_prefix(
    "passgym-tell", llvm::cl::desc("Print where a decision is left out, after this text"));
llvm::cl::opt<std::string> predict(
    "passgym-predict",
    llvm::cl::desc("Have a policy choose the passes. See plan/predict_request.h"));
// NOLINTEND(bugprone-throwing-static-initialization)

PassContext& Context() {
  // A report's opt_args give every option on the command line, which holds for the whole run.
  // Where only its passes were copied, the option holds from its place in them.
  const auto set_unless_given = [](llvm::StringRef text) {
    const auto [name, value] = text.split('=');
    llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
    if (option == nullptr) return false;
    if (reference.empty()) Context().options.push_back("-" + text.str());
    return option->getNumOccurrences() > 0 || !option->addOccurrence(0, name, value);
  };
  static PassContext context{.on_option = set_unless_given,
                             .options = {our_options.begin(), our_options.end()}};
  return context;
}

GuardedCompile& Guards() {
  static GuardedCompile guards(reference, note_prefix, Context());
  return guards;
}

void AddPasses(llvm::PassBuilder& builder, const std::string& text,
               llvm::ModulePassManager& passes) {
  if (text.empty()) return;
  if (llvm::Error error = builder.parsePassPipeline(passes, text))
    llvm::reportFatalUsageError(std::move(error));
}

void AddPipeline(llvm::PassBuilder& builder, const llvm::cl::list<std::string>& pieces,
                 llvm::ModulePassManager& passes) {
  AddPasses(builder, first_passes, passes);
  if (!reference.empty()) Guards().AddOpening(passes);
  AddPasses(builder, llvm::join(pieces, ""), passes);
  if (!reference.empty()) Guards().AddClosing(passes);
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
void ReplaceClangsPasses(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [&builder, is_added = false](llvm::ModulePassManager& passes,
                                   llvm::OptimizationLevel /*level*/) mutable {
        if (std::exchange(is_added, true)) return;  // Ours may have default<O3> in it.
        AddPipeline(builder, for_ir, passes);
        passes.addPass(EndOfOptimisation{.callbacks = builder.getPassInstrumentationCallbacks()});
      });
}

struct PredictPass : llvm::PassInfoMixin<PredictPass> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const {
    if (*is_for_link || !RunPredictionInClang(request, *builder, Context(), module, analyses))
      return llvm::PreservedAnalyses::none();
    return EndOfOptimisation{.callbacks = builder->getPassInstrumentationCallbacks()}.run(module,
                                                                                          analyses);
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming)

  plan::PredictRequest request;
  llvm::PassBuilder* builder;
  std::shared_ptr<bool> is_for_link;  // The linker then predicts.
};

void PredictInClang(llvm::PassBuilder& builder) {
  const std::optional<plan::PredictRequest> request = plan::PredictRequest::Parse(predict);
  if (!request) llvm::reportFatalUsageError("-passgym-predict is not as `passgym flags` prints it");
  const PredictPass pass{{}, *request, &builder, std::make_shared<bool>()};
  builder.registerPipelineStartEPCallback(
      [pass, is_added = false](llvm::ModulePassManager& passes,
                               llvm::OptimizationLevel level) mutable {
        if (std::exchange(is_added, true) || level.getSpeedupLevel() == 0) return;
        if (level != llvm::OptimizationLevel::Oz)
          return WarnOfNoPrediction("the compile", "another level after -Oz");
        AddPasses(*pass.builder, first_passes, passes);
        passes.addPass(PredictPass(pass));
      });
  builder.registerOptimizerLastEPCallback([pass](llvm::ModulePassManager& /*passes*/,
                                                 llvm::OptimizationLevel /*level*/,
                                                 llvm::ThinOrFullLTOPhase phase) {
    *pass.is_for_link |= phase == llvm::ThinOrFullLTOPhase::FullLTOPreLink ||
                         phase == llvm::ThinOrFullLTOPhase::ThinLTOPreLink;
  });
}

// For a compile whose only change is its level or LLVM's options.
void GuardClangsPasses(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel /*level*/) {
        Guards().AddOpening(passes);
      });
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes,
                                             llvm::OptimizationLevel /*level*/,
                                             llvm::ThinOrFullLTOPhase phase) {
    Guards().AddClosing(passes);
    if (phase == llvm::ThinOrFullLTOPhase::FullLTOPreLink) Guards().AddNoteForLink(passes);
  });
}

void Register(llvm::PassBuilder& builder) {
  RegisterOurPasses(builder, Context());
  RegisterPlanPass(builder, Context());
  RegisterLinkPass(builder, Context());
  if (!predict.empty()) {
    PredictInClang(builder);
  } else if (!for_ir.empty()) {
    ReplaceClangsPasses(builder);
  } else if (for_code.empty() && !reference.empty()) {
    GuardClangsPasses(builder);
  }
}

bool BeforeCodeGeneration(llvm::Module& module, llvm::TargetMachine& machine,
                          llvm::CodeGenFileType /*type*/, llvm::raw_pwrite_stream& /*output*/) {
  if (!for_code.empty()) {
    PassSetup setup(machine, Context());
    llvm::ModulePassManager passes;
    AddPipeline(setup.builder, for_code, passes);
    passes.run(module, setup.module_analyses);
  }
  SteerStockBackEnd(module);
  return false;  // Clang goes on to generate the code.
}

}  // namespace
}  // namespace passgym::service

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "passgym", PASSGYM_VERSION, passgym::service::Register,
          passgym::service::BeforeCodeGeneration};
}
