#include "service/passes/contract/guarded_compile.h"

#include <future>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "plan/judge.h"
#include "service/passes/contract/conform.h"
#include "service/passes/contract/diagnostic_listener.h"
#include "service/passes/contract/private_copies.h"
#include "service/passes/contract/protect.h"
#include "service/passes/contract/traits_of.h"
#include "service/passes/features/recorder.h"

namespace passgym::service {
namespace {

struct GuardStep : llvm::PassInfoMixin<GuardStep> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const {
    work(module, analyses);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming)

  std::function<void(llvm::Module&, llvm::ModuleAnalysisManager&)> work;
};

// Returns the traits of what the reference's passes make of the copy.
plan::Traits RunForJudge(Reference reference, llvm::Module& copy, Bindings& bindings,
                         models::ProgramFeatures* features) {
  std::optional<FeatureRecorder> recorder;
  if (features != nullptr) reference.recorder = &recorder.emplace(copy);
  bindings = RunAndWatchBindings(reference, copy);
  if (features != nullptr) *features = recorder->Finish();
  return TraitsOf(copy);
}

// Threads cannot share an LLVM context, so the module travels as bitcode.
std::future<plan::Traits> TraitsFromThread(llvm::OptimizationLevel level,
                                           const llvm::Module& module,
                                           models::ProgramFeatures* features) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return std::async(std::launch::async, [level, features, bitcode = std::move(bitcode)] {
    llvm::LLVMContext context;
    const DiagnosticListener silence(context);
    const auto copy = llvm::cantFail(llvm::parseBitcodeFile({bitcode, "reference"}, context));
    const PassContext no_options;
    Bindings none;
    return RunForJudge({level, &no_options}, *copy, none, features);
  });
}

}  // namespace

GuardedCompile::GuardedCompile(std::string reference, std::string note_prefix, PassContext& context)
    : reference_(std::move(reference)), note_prefix_(std::move(note_prefix)), context_(context) {}

void GuardedCompile::AddOpening(llvm::ModulePassManager& passes) {
  passes.addPass(
      GuardStep{.work = [this](llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
        Open(module, analyses, nullptr);
      }});
}

void GuardedCompile::AddClosing(llvm::ModulePassManager& passes) {
  passes.addPass(
      GuardStep{.work = [this](llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
        const std::string refusal = Close(module, analyses);
        if (!refusal.empty()) llvm::reportFatalUsageError(llvm::StringRef(refusal));
      }});
}

void GuardedCompile::AddNoteForLink(llvm::ModulePassManager& passes) const {
  const llvm::StringRef level = llvm::StringRef(reference_).split(';').first;
  if (level == "Oz") return;
  passes.addPass(GuardStep{.work = [level](llvm::Module& module, const auto& /*analyses*/) {
    for (llvm::Function& function : module) {
      if (!function.isDeclaration() && function.hasMinSize()) function.addFnAttr(kOwnLevel, level);
    }
  }});
}

void GuardedCompile::Open(llvm::Module& module, llvm::ModuleAnalysisManager& analyses,
                          models::ProgramFeatures* features) {
  std::optional<ProtectPass> protect = ProtectPass::Parse(reference_, context_);
  if (!protect) llvm::reportFatalUsageError("-passgym-reference names no level");
  if (features != nullptr && !IsLinked(module) &&
      protect->reference.level != llvm::OptimizationLevel::Oz)
    *std::exchange(features, nullptr) = FeaturesOf(module);
  Bindings bindings;
  std::optional<HiddenOptions> hidden;
  std::future<plan::Traits> coming;
  // Whether the source counts on the optimiser to remove a reference cannot be told without a run.
  // A build waits for its link, so there it is worth a thread, if only the judge needs the result.
  if (IsLinked(module) && !HasInlineFunctions(module) && !UsesPreemptibleExports(module)) {
    hidden.emplace(context_);
    coming = TraitsFromThread(protect->reference.level, module, features);
  } else {
    traits_ = RunForJudge(protect->reference, *llvm::CloneModule(module), bindings, features);
  }
  out_of_line_ = llvm::join(llvm::map_range(plan::OutOfLine(traits_), plan::PipelineName), ";");
  for (const llvm::GlobalValue& symbol : module.global_values()) symbols_.insert(symbol.getName());
  protect->out_of_line = SiteSet(out_of_line_);
  protect->known_bindings = &bindings;
  protect->run(module, analyses);
  // A plan's passes may change LLVM's options, which the thread reads.
  if (coming.valid()) traits_ = coming.get();
}

std::string GuardedCompile::Close(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
  ConformPass::Parse(out_of_line_, context_)->run(module, analyses);
  std::vector<plan::Breach> breaches = plan::Breaches(traits_, TraitsOf(module));
  // Instrumentation, as for coverage or a profile, brings symbols of its own.
  std::erase_if(breaches, [&](const plan::Breach& breach) {
    const auto& [kind, symbol, detail, count] = breach.trait;
    const bool is_library = symbol.find(' ') != std::string::npos;
    return (kind == plan::Trait::Kind::kImport || kind == plan::Trait::Kind::kExport) &&
           !is_library && !symbols_.contains(symbol);
  });
  if (!breaches.empty()) return std::string(plan::kBreachLead) + breaches.front().Message();
  if (note_prefix_.empty()) return "";
  for (const std::string& note : context_.notes) llvm::errs() << note_prefix_ << note << '\n';
  return "";
}

}  // namespace passgym::service
