#include "service/passes/contract/reference.h"

#include <array>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include "plan/decisions.h"
#include "service/passes/features/recorder.h"
#include "service/passes/pass_setup.h"

namespace passgym::service {
namespace {

using llvm::Attribute;
using llvm::OptimizationLevel;

// Passes may replace a function by another, so what is to be put back travels in an attribute.
constexpr const char* kSaved = "passgym-saved";
constexpr std::array kSavedKinds = {Attribute::MinSize, Attribute::OptimizeForSize,
                                    Attribute::OptimizeNone, Attribute::NoInline,
                                    Attribute::AlwaysInline};

void SaveAttributes(llvm::Function& function) {
  std::string bits;
  for (const auto kind : kSavedKinds) bits += function.hasFnAttribute(kind) ? '1' : '0';
  function.addFnAttr(kSaved, bits);
}

void RestoreAttributes(llvm::Function& function) {
  const llvm::StringRef bits = function.getFnAttribute(kSaved).getValueAsString();
  for (const auto [kind, bit] : llvm::zip(kSavedKinds, bits)) {
    function.removeFnAttr(kind);
    if (bit == '1') function.addFnAttr(kind);
  }
  function.removeFnAttr(kSaved);
}

void HideFromPasses(llvm::Function& function) {
  for (const auto kind : kSavedKinds) function.removeFnAttr(kind);
  function.addFnAttr(Attribute::OptimizeNone);
  function.addFnAttr(Attribute::NoInline);
}

// Those that steer inlining and loops, and can be taken back.
bool SteersPasses(llvm::StringRef option) {
  const plan::Decision* decision = plan::DecisionForOption(option);
  if (decision != nullptr) return decision->form == plan::Form::kPassOption;
  return option.starts_with("-inline") || option.starts_with("-unroll") ||
         option.starts_with("-force-vector");
}

void RunPasses(llvm::Module& module, const Reference& reference, Reference::Extent extent) {
  const HiddenOptions hidden(*reference.context);
  const std::unique_ptr<llvm::TargetMachine> machine = MachineFor(module);
  PassContext unused;
  PassSetup setup(*machine, unused);
  if (reference.recorder != nullptr) reference.recorder->Watch(setup);
  const OptimizationLevel level = reference.level;
  llvm::ModulePassManager passes;
  if (IsLinked(module)) {
    llvm::cantFail(setup.builder.parsePassPipeline(
        passes, "lto<O" + std::to_string(level.getSpeedupLevel()) + ">"));
  } else if (extent == Reference::Extent::kAll) {
    const std::string name = level.getSizeLevel() == 0
                                 ? std::to_string(level.getSpeedupLevel())
                                 : std::string(1, " sz"[level.getSizeLevel()]);
    llvm::cantFail(setup.builder.parsePassPipeline(passes, "default<O" + name + ">"));
  } else {
    passes = setup.builder.buildModuleSimplificationPipeline(level, llvm::ThinOrFullLTOPhase::None);
    llvm::cantFail(setup.builder.parsePassPipeline(
        passes, "function(lower-constant-intrinsics,instcombine<no-verify-fixpoint>)"));
  }
  passes.run(module, setup.module_analyses);
}

}  // namespace

std::optional<OptimizationLevel> LevelNamed(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<OptimizationLevel>>(name)
      .Case("O1", OptimizationLevel::O1)
      .Case("O2", OptimizationLevel::O2)
      .Case("O3", OptimizationLevel::O3)
      .Case("Os", OptimizationLevel::Os)
      .Case("Oz", OptimizationLevel::Oz)
      .Default(std::nullopt);
}

std::unique_ptr<llvm::TargetMachine> MachineFor(const llvm::Module& module) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(module.getTargetTriple(), error);
  if (target == nullptr) llvm::reportFatalUsageError(llvm::StringRef(error));
  const bool is_pic = module.getPICLevel() != llvm::PICLevel::NotPIC;
  // RISC-V's back end complains on stderr if an intrinsic's default features do not suit the ABI.
  llvm::StringRef features;
  for (const llvm::Function& function : module) {
    if (module.getTargetTriple().isRISCV() && features.empty())
      features = function.getFnAttribute("target-features").getValueAsString();
  }
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(module.getTargetTriple(), "", features, {},
                                  is_pic ? llvm::Reloc::PIC_ : llvm::Reloc::Static));
}

const llvm::TargetSubtargetInfo& SubtargetOf(const llvm::Function& function) {
  // One takes a millisecond to make, and a process sees few targets.
  static thread_local auto& machines = *new llvm::StringMap<std::unique_ptr<llvm::TargetMachine>>;
  const llvm::Module& module = *function.getParent();
  std::unique_ptr<llvm::TargetMachine>& machine = machines[module.getTargetTriple().str()];
  if (machine == nullptr) machine = MachineFor(module);
  return *machine->getSubtargetImpl(function);
}

void MarkForLevel(llvm::Function& function, OptimizationLevel level) {
  if (function.hasOptNone()) return;
  function.removeFnAttr(Attribute::MinSize);
  function.removeFnAttr(Attribute::OptimizeForSize);
  if (level.getSizeLevel() > 1) function.addFnAttr(Attribute::MinSize);
  if (level.getSizeLevel() > 0 || function.hasFnAttribute(Attribute::Cold))
    function.addFnAttr(Attribute::OptimizeForSize);
}

HiddenOptions::HiddenOptions(const PassContext& context) {
  for (const llvm::StringRef text : context.options) {
    const auto [name, value] = text.ltrim('-').split('=');
    llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
    if (option != nullptr && option->getNumOccurrences() > 0 && SteersPasses(text))
      hidden_.emplace_back(option, value);
  }
  for (const auto& [option, value] : hidden_) option->reset();
}

HiddenOptions::~HiddenOptions() {
  for (const auto& [option, value] : hidden_) {
    option->reset();
    option->addOccurrence(0, option->ArgStr, value);
  }
}

void Reference::Mark(llvm::Function& function) const {
  const std::optional<OptimizationLevel> own =
      IsLinked(*function.getParent())
          ? LevelNamed(function.getFnAttribute(kOwnLevel).getValueAsString())
          : level;
  if (own) MarkForLevel(function, *own);
}

void Reference::RunOn(const FunctionGroup& functions, Extent extent) const {
  if (functions.empty()) return;
  llvm::Module& module = *functions.front()->getParent();
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    SaveAttributes(function);
    if (functions.contains(&function)) {
      Mark(function);
    } else {
      HideFromPasses(function);
    }
  }
  RunPasses(module, *this, extent);
  for (llvm::Function& function : module) RestoreAttributes(function);
}

bool Reference::InlinesMoreThan(const llvm::Module& module) const {
  return llvm::any_of(module, [&](const llvm::Function& function) {
    return level.getSizeLevel() < 2 && !function.isDeclaration() && function.hasMinSize() &&
           !function.hasFnAttribute(Attribute::Cold);
  });
}

void Reference::Run(llvm::Module& module) const {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) Mark(function);
  }
  RunPasses(module, *this, Extent::kAll);
}

std::optional<ReferencePass> ReferencePass::Parse(llvm::StringRef parameters,
                                                  PassContext& context) {
  const std::optional<OptimizationLevel> level = LevelNamed(parameters);
  return level ? std::optional(ReferencePass{.reference = {*level, &context}}) : std::nullopt;
}

llvm::PreservedAnalyses ReferencePass::run(llvm::Module& module,
                                           llvm::ModuleAnalysisManager& analyses) const {
  analyses.invalidate(module, llvm::PreservedAnalyses::none());
  reference.Run(module);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
