#include "service/compiler/input.h"

#include <format>

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Host.h>

#include "base/errors.h"
#include "base/text.h"
#include "service/api/program.h"
#include "service/compiler/owned_module.h"
#include "service/passes/prepare.h"

namespace passgym::service {
namespace {

// Newer bitcode may read without complaint and mean something else.
void RefuseNewerBitcode(std::string_view ir, const std::string& name) {
  const std::optional<std::string> producer =
      llvm::expectedToOptional(llvm::getBitcodeProducerString({llvm::StringRef(ir), name}));
  if (!producer) return;
  llvm::StringRef version = *producer;
  int major = 0;
  if (version.consume_front("LLVM") && !version.consumeInteger(10, major) &&
      major > LLVM_VERSION_MAJOR) {
    throw base::InputError(
        std::format("{}: bitcode from a newer LLVM ({}); passgym reads up to LLVM {}", name,
                    *producer, LLVM_VERSION_MAJOR));
  }
}

bool SameArchitecture(const llvm::Triple& a, const llvm::Triple& b) {
  const auto is_arm = [](const llvm::Triple& triple) { return triple.isARM() || triple.isThumb(); };
  return a.getArch() == b.getArch() || (is_arm(a) && is_arm(b));
}

void Verify(llvm::Module& module, const std::string& name, std::vector<std::string>& notes) {
  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  bool bad_debug_info = false;
  if (llvm::verifyModule(module, &stream, &bad_debug_info)) {
    throw base::InputError(std::format("{}: invalid IR: {:.1000}", name, base::Trim(complaint)));
  }
  bad_debug_info |= llvm::getDebugMetadataVersionFromModule(module) != llvm::DEBUG_METADATA_VERSION;
  if (bad_debug_info && llvm::StripDebugInfo(module)) {
    notes.emplace_back("its debug info is invalid or of another version, and was dropped");
  }
}

}  // namespace

std::vector<std::string> InspectIr(std::string_view ir, const std::string& name) {
  RefuseNewerBitcode(ir, name);
  const OwnedModule module(ir, name);
  if (module->global_values().empty() && module->getModuleInlineAsm().empty()) {
    throw base::InputError(name + ": the module is empty");
  }
  CheckInstructionLimit(module->getInstructionCount(), name);

  const std::string triple = module->getTargetTriple().str();
  std::vector<std::string> flags;
  std::string error;
  if (!triple.empty()) {
    if (llvm::TargetRegistry::lookupTarget(module->getTargetTriple(), error) == nullptr) {
      throw base::InputError(name + ": LLVM has no back end for the target " + triple);
    }
    flags.push_back("--target=" + triple);
  }
  if (module->getPICLevel() != llvm::PICLevel::NotPIC && !module->getTargetTriple().isOSWindows()) {
    const bool executable = module->getPIELevel() != llvm::PIELevel::Default;
    flags.emplace_back(executable ? "-fPIE" : "-fPIC");
  }
  return flags;
}

PreparedIr PrepareIr(std::string_view ir, const std::string& name, const Cc1Args& cc1,
                     plan::Goal goal) {
  const std::unique_ptr<llvm::TargetMachine> machine = CreateClangMachine(cc1);
  const llvm::Triple& triple = machine->getTargetTriple();
  const OwnedModule module(ir, name, machine->createDataLayout().getStringRepresentation());
  PreparedIr prepared;
  if (module->getTargetTriple().empty()) {
    module->setTargetTriple(triple);
    prepared.opt_args.push_back("-mtriple=" + triple.str());
    prepared.notes.push_back("it has no target triple; using " + triple.str());
  } else if (!SameArchitecture(module->getTargetTriple(), triple)) {
    throw base::InputError(std::format("{}: the module is for {}, but the flags ask for {}", name,
                                       module->getTargetTriple().str(), triple.str()));
  }
  Verify(*module, name, prepared.notes);
  base::Append(prepared.opt_args, AddMissingCpu(*module, cc1));
  if (const int lifted = PrepareModule(*module, goal); lifted > 0) {
    prepared.notes.push_back("lifted optnone and noinline, as -O0 sets them, on " +
                             base::Count(lifted, "function"));
  }
  prepared.bitcode = module.Bitcode();
  return prepared;
}

std::vector<std::string> Externals(const llvm::Module& module) {
  const llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  std::vector<std::string> names;
  for (const llvm::GlobalValue& global : module.global_values()) {
    llvm::LibFunc known{};
    if (global.isDeclarationForLinker() && !library.getLibFunc(global.getName(), known)) {
      names.emplace_back(llvm::GlobalValue::dropLLVMManglingEscape(global.getName()));
    }
  }
  return names;
}

bool IsForThisMachine(const llvm::Module& module) {
  const llvm::Triple host(llvm::sys::getProcessTriple());
  const llvm::Triple& target = module.getTargetTriple();
  return target.getArch() == host.getArch() && target.getOS() == host.getOS() &&
         target.isX32() == host.isX32() && target.isAndroid() == host.isAndroid();
}

bool HasRestrict(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    return function.isIntrinsic()
               ? function.getIntrinsicID() == llvm::Intrinsic::experimental_noalias_scope_decl
               : llvm::any_of(function.args(), std::mem_fn(&llvm::Argument::hasNoAliasAttr));
  });
}

void CheckInstructionLimit(int64_t instructions, const std::string& name) {
  if (instructions <= kMaxProgramInstructions) return;
  throw base::InputError(
      std::format("{}: {} instructions is over the limit of {}; split the module", name,
                  instructions, kMaxProgramInstructions));
}

}  // namespace passgym::service
