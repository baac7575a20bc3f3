#include "service/passes/link_time.h"

#include <format>
#include <map>
#include <mutex>

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/MemoryBuffer.h>

#include "plan/baseline_stages.h"
#include "plan/own_steps.h"
#include "plan/safe_passes.h"
#include "service/passes/contract/functions.h"
#include "service/passes/contract/guarded_compile.h"
#include "service/passes/contract/reference.h"
#include "service/passes/plan_file.h"
#include "service/passes/predicted_compile.h"
#include "service/passes/registry.h"
#include "service/passes/replace_module.h"
#include "service/passes/stock_back_end.h"

namespace passgym::service {
namespace {

void Replace(llvm::Module& module, llvm::StringRef bitcode) {
  Empty(module);
  // Or else the new debug info would share types with the old, whose compile units are gone.
  module.getContext().disableDebugTypeODRUniquing();
  auto other = llvm::parseBitcodeFile({bitcode, "passgym"}, module.getContext());
  if (!other) llvm::reportFatalUsageError(other.takeError());
  MoveContent(**other, module);
}

// The linker tells equal names apart by a count of all clashes so far, which most edits change. A
// site's name is to survive them, so each name gets its own count: f, f.2, f.3.
void NumberEqualNames(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalValue*> used;  // Assembly may name these.
  for (const bool is_for_compiler : {false, true})
    llvm::collectUsedGlobalVariables(module, used, is_for_compiler);
  const llvm::SmallPtrSet<llvm::GlobalValue*, 8> named(llvm::from_range, used);
  std::vector<std::pair<llvm::Function*, std::string>> renamed;
  for (llvm::Function& function : module) {
    const auto [name, number] = function.getName().rsplit('.');
    if (!function.hasLocalLinkage() || number.empty() || !llvm::all_of(number, llvm::isDigit) ||
        named.contains(&function))
      continue;
    renamed.emplace_back(&function, name);
    function.setName("");
  }
  std::map<std::string, int> counts;
  for (const auto& [function, name] : renamed) {
    std::string numbered = name;
    while (module.getNamedValue(numbered) != nullptr)
      numbered = std::format("{}.{}", name, ++counts[name] + 1);
    function->setName(numbered);
  }
}

// Passes depend on the order of use lists. Bitcode does not keep the one that merging leaves.
void Normalise(llvm::Module& module) {
  NumberEqualNames(module);
  module.getOrInsertNamedMetadata(kLinked)->addOperand(llvm::MDNode::get(module.getContext(), {}));
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  Replace(module, bitcode);
}

bool IsMergedByLinker(const llvm::Module& module) {
  return module.getSourceFileName() == "ld-temp.o";
}

// Only the linker's own passes turn these into checks.
void CheckNoTypeTests(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    if (!function.use_empty() &&
        (name.starts_with("llvm.type.") || name == "llvm.public.type.test")) {
      llvm::reportFatalUsageError(
          "an input was compiled with -fsanitize=cfi or -fwhole-program-vtables, which are not "
          "supported, because a tuned pipeline would leave out their work");
    }
  }
}

void CheckTunable(const llvm::Module& module) {
  if (!IsMergedByLinker(module)) {
    llvm::reportFatalUsageError(llvm::Twine(module.getModuleIdentifier()) +
                                " was compiled with -flto=thin; compile it with -flto=full, or run "
                                "project tune again if it is new");
  }
  CheckNoTypeTests(module);
}

struct LinkPass : llvm::PassInfoMixin<LinkPass> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    CheckTunable(module);
    analyses.invalidate(module, llvm::PreservedAnalyses::none());
    if (reads_input) {
      const auto input = llvm::MemoryBuffer::getSTDIN();
      if (!input) llvm::reportFatalUsageError(llvm::errorCodeToError(input.getError()));
      Replace(module, (*input)->getBuffer());
    } else {
      Normalise(module);
    }
    passes.run(module, analyses);
    SteerStockBackEnd(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming)

  bool reads_input = false;
  llvm::ModulePassManager passes;
};

llvm::ModulePassManager LinkersOwnPasses(llvm::PassBuilder& builder) {
  return builder.buildLTODefaultPipeline(llvm::OptimizationLevel::O2, /*ExportSummary=*/nullptr);
}

std::string LinkersOwnText(llvm::PassBuilder& builder) {
  return plan::SafePasses(PrintedPasses(LinkersOwnPasses(builder), builder));
}

// A link's command often names no level. That of its sources then counts.
std::string ReferenceLevelOf(const llvm::Module& module, const std::string& command_level) {
  for (const llvm::Function& function : module) {
    if (command_level == "Oz" && function.hasFnAttribute(kOwnLevel))
      return function.getFnAttribute(kOwnLevel).getValueAsString().str();
  }
  return command_level;
}

struct GuardedLinkPass : llvm::PassInfoMixin<GuardedLinkPass> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    const std::string level = ReferenceLevelOf(module, command_level);
    if (level == "Oz" && file.replay().plan == plan::Plan::Baseline()) {
      CheckTunable(module);
      return LinkersOwnPasses(*builder).run(module, analyses);
    }
    for (const std::string_view name : {plan::kBaselineAction, plan::kPrintedBaseline})
      file.replay().definitions[std::string(name)] = LinkersOwnText(*builder);
    GuardedCompile guards(level, "", *context);
    LinkPass link;
    guards.AddOpening(link.passes);
    file.AddPasses(*builder, *context, link.passes);
    guards.AddClosing(link.passes);
    return link.run(module, analyses);
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming)

  std::string command_level;
  PlanFile file;
  llvm::PassBuilder* builder;
  PassContext* context;
};

struct PredictedLinkPass : llvm::PassInfoMixin<PredictedLinkPass> {
  // NOLINTNEXTLINE(readability-identifier-naming)
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    // A thin link has a thread for each module, and LLVM's options are for all of them.
    if (!IsMergedByLinker(module)) {
      static std::once_flag told;
      std::call_once(told, WarnOfNoPrediction, "the link", "-flto=thin; compile with -flto=full");
      CheckNoTypeTests(module);
      return builder->buildThinLTODefaultPipeline(llvm::OptimizationLevel::O2, nullptr)
          .run(module, analyses);
    }
    CheckNoTypeTests(module);
    analyses.invalidate(module, llvm::PreservedAnalyses::none());
    Normalise(module);
    request.level = ReferenceLevelOf(module, request.level);
    if (!RunPrediction(request, LinkersOwnText(*builder), *builder, *context, module, analyses))
      return LinkersOwnPasses(*builder).run(module, analyses);
    SteerStockBackEnd(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }  // NOLINT(readability-identifier-naming)

  plan::PredictRequest request;
  llvm::PassBuilder* builder;
  PassContext* context;
};

}  // namespace

void RegisterLinkPass(llvm::PassBuilder& builder, PassContext& context) {
  builder.registerPipelineParsingCallback([&builder, &context](llvm::StringRef text,
                                                               llvm::ModulePassManager& passes,
                                                               PipelineElements /*inner*/) {
    const auto [name, parameters] = text.split('=');
    const auto request = plan::PredictRequest::Parse(parameters);
    if (std::string_view(name) != plan::kPredictPass || !request) return false;
    passes.addPass(PredictedLinkPass{{}, *request, &builder, &context});
    return true;
  });
  builder.registerPipelineParsingCallback([&builder, &context](llvm::StringRef text,
                                                               llvm::ModulePassManager& passes,
                                                               PipelineElements /*inner*/) {
    const auto [level, path] = ParametersOf(text, plan::kGuardedLinkPass).value_or("").split('|');
    if (!LevelNamed(level)) return false;
    passes.addPass(GuardedLinkPass{{}, level.str(), PlanFile(path), &builder, &context});
    return true;
  });
  builder.registerPipelineParsingCallback(
      [&builder](llvm::StringRef text, llvm::ModulePassManager& passes, PipelineElements inner) {
        const std::optional<llvm::StringRef> source = ParametersOf(text, plan::kLinkPass);
        if (!source || !(source->empty() || *source == "stdin")) return false;
        LinkPass pass;
        pass.reads_input = !source->empty();
        if (!inner.empty()) {
          // The first pass tells LLVM that all are module passes.
          if (llvm::Error error =
                  builder.parsePassPipeline(pass.passes, "no-op-module," + TextOf(inner)))
            llvm::reportFatalUsageError(std::move(error));
        }
        passes.addPass(std::move(pass));
        return true;
      });
}

}  // namespace passgym::service
