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

// Threads cannot share an LLVM context, so the module travels as bitcode.
std::future<plan::Traits> TraitsFromThread(llvm::OptimizationLevel level,
                                           const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return std::async(std::launch::async, [level, bitcode = std::move(bitcode)] {
    llvm::LLVMContext context;
    const DiagnosticListener silence(context);
    const auto copy = llvm::cantFail(llvm::parseBitcodeFile({bitcode, "reference"}, context));
    const PassContext no_options;
    Reference{level, &no_options}.Run(*copy);
    return TraitsOf(*copy);
  });
}

}  // namespace

GuardedCompile::GuardedCompile(std::string reference, std::string note_prefix, PassContext& context)
    : reference_(std::move(reference)), note_prefix_(std::move(note_prefix)), context_(context) {}

void GuardedCompile::AddOpening(llvm::ModulePassManager& passes) {
  passes.addPass(GuardStep{.work = std::bind_front(&GuardedCompile::Open, this)});
}

void GuardedCompile::AddClosing(llvm::ModulePassManager& passes) {
  passes.addPass(GuardStep{.work = std::bind_front(&GuardedCompile::Close, this)});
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

void GuardedCompile::Open(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
  std::optional<ProtectPass> protect = ProtectPass::Parse(reference_, context_);
  if (!protect) llvm::reportFatalUsageError("-passgym-reference names no level");
  Bindings bindings;
  std::optional<HiddenOptions> hidden;
  std::future<plan::Traits> coming;
  // Whether the source counts on the optimiser to remove a reference cannot be told without a run.
  // A build waits for its link, so there it is worth a thread, if only the judge needs the result.
  if (IsLinked(module) && !HasInlineFunctions(module) && !UsesPreemptibleExports(module)) {
    hidden.emplace(context_);
    coming = TraitsFromThread(protect->reference.level, module);
  } else {
    const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
    bindings = RunAndWatchBindings(protect->reference, *copy);
    traits_ = TraitsOf(*copy);
  }
  out_of_line_ = llvm::join(llvm::map_range(plan::OutOfLine(traits_), plan::PipelineName), ";");
  for (const llvm::GlobalValue& symbol : module.global_values()) symbols_.insert(symbol.getName());
  protect->out_of_line = SiteSet(out_of_line_);
  protect->known_bindings = &bindings;
  protect->run(module, analyses);
  // A plan's passes may change LLVM's options, which the thread reads.
  if (coming.valid()) traits_ = coming.get();
}

void GuardedCompile::Close(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
  ConformPass::Parse(out_of_line_, context_)->run(module, analyses);
  std::vector<plan::Breach> breaches = plan::Breaches(traits_, TraitsOf(module));
  // Instrumentation, as for coverage or a profile, brings symbols of its own.
  std::erase_if(breaches, [&](const plan::Breach& breach) {
    const auto& [kind, symbol, detail, count] = breach.trait;
    const bool is_library = symbol.find(' ') != std::string::npos;
    return (kind == plan::Trait::Kind::kImport || kind == plan::Trait::Kind::kExport) &&
           !is_library && !symbols_.contains(symbol);
  });
  if (!breaches.empty())
    llvm::reportFatalUsageError(llvm::Twine(plan::kBreachLead) + breaches.front().Message());
  if (note_prefix_.empty()) return;
  for (const std::string& note : context_.notes) llvm::errs() << note_prefix_ << note << '\n';
}

}  // namespace passgym::service
