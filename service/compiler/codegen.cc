#include "service/compiler/codegen.h"

#include <array>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Object/ELFObjectFile.h>

#include "service/api/failure.h"
#include "service/compiler/owned_module.h"
#include "service/passes/machine_passes.h"
#include "service/passes/pass_gate.h"

namespace passgym::service {
namespace {

bool IsUnwindTable(llvm::StringRef name) {
  return llvm::any_of(std::array{".eh_frame", ".gcc_except_table", ".ARM.ex", ".pdata", ".xdata",
                                 "__eh_frame", "__gcc_except_tab", "__compact_unwind"},
                      [&](const char* lead) { return name.starts_with(lead); });
}

}  // namespace

void AddTargetAnalyses(llvm::legacy::PassManager& passes, llvm::TargetMachine& machine) {
  const llvm::Triple& triple = machine.getTargetTriple();
  const llvm::TargetOptions& options = machine.Options;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes.add(
      new llvm::TargetLibraryInfoWrapperPass(llvm::TargetLibraryInfoImpl(triple, options.VecLib)));
  passes.add(new llvm::RuntimeLibraryInfoWrapper(triple, options.ExceptionModel,
                                                 options.FloatABIType, options.EABIVersion,
                                                 options.MCOptions.ABIName, options.VecLib));
}

std::string GenerateObject(std::string_view bitcode, llvm::TargetMachine& machine) {
  const OwnedModule module(bitcode, "module");
  std::string object = GenerateObject(*module, machine);
  module.CheckDiagnostics();
  return object;
}

std::string GenerateObject(llvm::Module& module, llvm::TargetMachine& machine) {
  const llvm::Triple& triple = machine.getTargetTriple();
  module.setTargetTriple(triple);
  module.setDataLayout(machine.createDataLayout());

  InstallMachinePasses(module);
  // These are made anew for each module. On AArch64 and wasm, a second run uses freed memory.
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  AddTargetAnalyses(passes, machine);
  if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    throw CompilerFailure({Failure::Kind::kFatalError, triple.str() + " has no object files"});
  }
  PassGate gate(module);
  const llvm::scope_exit remove([&] { gate.Remove(); });
  passes.run(module);
  return std::string(object);
}

BytesByKind CountBytes(std::string_view object) {
  auto file = llvm::object::ObjectFile::createObjectFile({llvm::StringRef(object), "object"});
  if (!file) throw base::InputError("not an object file: " + llvm::toString(file.takeError()));
  BytesByKind bytes;
  for (const llvm::object::SectionRef& section : (*file)->sections()) {
    const auto size = static_cast<int64_t>(section.getSize());
    const llvm::StringRef name = llvm::expectedToOptional(section.getName()).value_or("");
    if (!section.isBerkeleyText() && !section.isBerkeleyData()) {
      // The linker pads to the end of a page with that one, so it grows as the others shrink.
      if (section.isBSS() && name != ".relro_padding") bytes.zeroed += size;
    } else if (IsUnwindTable(name)) {
      bytes.unwind += size;
    } else if ((*file)->isELF() &&
               (llvm::object::ELFSectionRef(section).getFlags() & llvm::ELF::SHF_WRITE) != 0) {
      bytes.data += size;  // With any functions that run from RAM.
    } else if (section.isText()) {
      bytes.code += size;
    } else {
      (section.isBerkeleyText() ? bytes.constants : bytes.data) += size;
    }
  }
  return bytes;
}

}  // namespace passgym::service
