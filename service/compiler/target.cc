#include "service/compiler/target.h"

#include <algorithm>
#include <array>
#include <optional>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/MC/TargetRegistry.h>

#include "base/errors.h"
#include "base/text.h"

namespace passgym::service {
namespace {

llvm::Reloc::Model RelocationModel(const Cc1Args& cc1) {
  return llvm::StringSwitch<llvm::Reloc::Model>(cc1.Value("-mrelocation-model"))
      .Case("static", llvm::Reloc::Static)
      .Case("dynamic-no-pic", llvm::Reloc::DynamicNoPIC)
      .Case("ropi", llvm::Reloc::ROPI)
      .Case("rwpi", llvm::Reloc::RWPI)
      .Case("ropi-rwpi", llvm::Reloc::ROPI_RWPI)
      .Default(llvm::Reloc::PIC_);
}

std::optional<llvm::CodeModel::Model> CodeModel(const Cc1Args& cc1) {
  return llvm::StringSwitch<std::optional<llvm::CodeModel::Model>>(cc1.Value("-mcmodel="))
      .Case("tiny", llvm::CodeModel::Tiny)
      .Case("small", llvm::CodeModel::Small)
      .Case("kernel", llvm::CodeModel::Kernel)
      .Case("medium", llvm::CodeModel::Medium)
      .Case("large", llvm::CodeModel::Large)
      .Default(std::nullopt);
}

llvm::ExceptionHandling ExceptionModel(const Cc1Args& cc1) {
  return llvm::StringSwitch<llvm::ExceptionHandling>(cc1.Value("-exception-model="))
      .Case("dwarf", llvm::ExceptionHandling::DwarfCFI)
      .Case("sjlj", llvm::ExceptionHandling::SjLj)
      .Case("seh", llvm::ExceptionHandling::WinEH)
      .Case("wasm", llvm::ExceptionHandling::Wasm)
      .Default(llvm::ExceptionHandling::None);
}

struct VectorLibrary {
  std::string_view clang_name;
  std::string_view opt_name;
  llvm::VectorLibrary value;
};

const VectorLibrary& VectorLibraryOf(const Cc1Args& cc1) {
  using enum llvm::VectorLibrary;
  static constexpr auto kLibraries = std::to_array<VectorLibrary>({
      {"none", "", NoLibrary},
      {"Accelerate", "Accelerate", Accelerate},
      {"AMDLIBM", "AMDLIBM", AMDLIBM},
      {"ArmPL", "ArmPL", ArmPL},
      {"Darwin_libsystem_m", "Darwin_libsystem_m", DarwinLibSystemM},
      {"libmvec", "LIBMVEC", LIBMVEC},
      {"MASSV", "MASSV", MASSV},
      {"SLEEF", "sleefgnuabi", SLEEFGNUABI},
      {"SVML", "SVML", SVML},
  });
  const auto* found =
      std::ranges::find(kLibraries, cc1.Value("-fveclib="), &VectorLibrary::clang_name);
  return found != kLibraries.end() ? *found : kLibraries.front();
}

// The settings that clang keeps outside the module.
llvm::TargetOptions ClangOptions(const Cc1Args& cc1) {
  llvm::TargetOptions options;
  options.FloatABIType = llvm::StringSwitch<llvm::FloatABI::ABIType>(cc1.Value("-mfloat-abi"))
                             .Cases({"soft", "softfp"}, llvm::FloatABI::Soft)
                             .Case("hard", llvm::FloatABI::Hard)
                             .Default(llvm::FloatABI::Default);
  options.DebuggerTuning = llvm::StringSwitch<llvm::DebuggerKind>(cc1.Value("-debugger-tuning="))
                               .Case("gdb", llvm::DebuggerKind::GDB)
                               .Case("lldb", llvm::DebuggerKind::LLDB)
                               .Case("sce", llvm::DebuggerKind::SCE)
                               .Default(llvm::DebuggerKind::Default);
  if (cc1.Value("-mthread-model") == "single") options.ThreadModel = llvm::ThreadModel::Single;
  if (cc1.Value("-ffp-contract=") == "fast") options.AllowFPOpFusion = llvm::FPOpFusion::Fast;
  llvm::StringRef(cc1.Value("-falign-loops=")).getAsInteger(10, options.LoopAlignment);
  options.VecLib = VectorLibraryOf(cc1).value;
  options.ExceptionModel = ExceptionModel(cc1);
  options.UseInitArray = !cc1.Has("-fno-use-init-array");
  options.NoZerosInBSS = cc1.Has("-fno-zero-initialized-in-bss");
  options.FunctionSections = cc1.Has("-ffunction-sections");
  options.DataSections = cc1.Has("-fdata-sections");
  options.UniqueSectionNames = !cc1.Has("-fno-unique-section-names");
  options.EmulatedTLS = cc1.Has("-femulated-tls");
  options.EnableTLSDESC = cc1.Has("-enable-tlsdesc");
  options.EmitAddrsig = cc1.Has("-faddrsig");
  options.EmitStackSizeSection = cc1.Has("-fstack-size-section");
  options.ForceDwarfFrameSection = cc1.Has("-fforce-dwarf-frame");
  options.EmitCallSiteInfo = !cc1.Value("-debug-info-kind=").empty();
  options.MCOptions.ABIName = cc1.Value("-target-abi");
  options.MCOptions.MCRelaxAll = cc1.Has("-mrelax-all");
  options.MCOptions.X86RelaxRelocations = !cc1.Has("-mrelax-relocations=no");
  options.MCOptions.MCIncrementalLinkerCompatible = cc1.Has("-mincremental-linker-compatible");
  return options;
}

}  // namespace

const llvm::Target& FindTarget(const llvm::Triple& triple) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr)
    throw base::InputError("LLVM has no back end for the target " + triple.str());
  return *target;
}

bool Cc1Args::Has(std::string_view flag) const {
  return std::ranges::find(args_, flag) != args_.end();
}

std::vector<std::string> Cc1Args::Values(std::string_view flag) const {
  std::vector<std::string> values;
  for (size_t i = 0; i < args_.size(); ++i) {
    if (flag.ends_with('=')) {
      if (args_[i].starts_with(flag)) values.push_back(args_[i].substr(flag.size()));
    } else if (args_[i] == flag && i + 1 < args_.size()) {
      values.push_back(args_[++i]);
    }
  }
  return values;
}

std::string Cc1Args::Value(std::string_view flag) const {
  const std::vector<std::string> values = Values(flag);
  return values.empty() ? "" : values.back();
}

std::string Cc1Args::features() const {
  std::vector<std::string> features = Values("-target-feature");
  std::erase(features, "+soft-float-abi");  // Clang keeps this one to itself.
  return base::Join(features, ",");
}

std::unique_ptr<llvm::TargetMachine> CreateOptMachine(const llvm::Triple& triple,
                                                      const Cc1Args& cc1) {
  llvm::TargetOptions options;
  options.VecLib = VectorLibraryOf(cc1).value;
  return std::unique_ptr<llvm::TargetMachine>(FindTarget(triple).createTargetMachine(
      triple, "", "", options, RelocationModel(cc1), CodeModel(cc1), llvm::CodeGenOptLevel::None));
}

std::vector<std::string> OptArgs(const Cc1Args& cc1) {
  std::vector<std::string> args = {"-relocation-model=" + cc1.Value("-mrelocation-model")};
  if (CodeModel(cc1)) args.push_back("-code-model=" + cc1.Value("-mcmodel="));
  const std::string library(VectorLibraryOf(cc1).opt_name);
  if (!library.empty()) args.push_back("-vector-library=" + library);
  base::Append(args, cc1.llvm_options());
  return args;
}

std::vector<std::string> AddMissingCpu(llvm::Module& module, const Cc1Args& cc1) {
  const bool has_any = std::ranges::any_of(module, [](const llvm::Function& function) {
    return function.hasFnAttribute("target-cpu") || function.hasFnAttribute("target-features");
  });
  if (has_any) return {};
  std::vector<std::string> args;
  const auto add = [&](const char* attribute, const char* option, const std::string& value) {
    if (value.empty()) return;
    for (llvm::Function& function : module) function.addFnAttr(attribute, value);
    args.push_back(option + value);
  };
  add("target-cpu", "-mcpu=", cc1.cpu());
  add("target-features", "-mattr=", cc1.features());
  return args;
}

std::unique_ptr<llvm::TargetMachine> CreateClangMachine(const Cc1Args& cc1) {
  const llvm::Triple triple(cc1.Value("-triple"));
  std::unique_ptr<llvm::TargetMachine> machine(FindTarget(triple).createTargetMachine(
      triple, cc1.cpu(), cc1.features(), ClangOptions(cc1), RelocationModel(cc1), CodeModel(cc1),
      cc1.Has("-O3") ? llvm::CodeGenOptLevel::Aggressive : llvm::CodeGenOptLevel::Default));
  const std::string threshold = cc1.Value("-mlarge-data-threshold=");
  if (!threshold.empty()) machine->setLargeDataThreshold(std::stoull(threshold));
  return machine;
}

}  // namespace passgym::service
