#include "service/compiler/codegen.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Object/ObjectFile.h>

#include "service/api/failure.h"
#include "service/compiler/owned_module.h"
#include "service/passes/pass_gate.h"

namespace passgym::service {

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
  std::string object = BackEnd(machine).GenerateObject(*module);
  module.CheckDiagnostics();
  return object;
}

BackEnd::BackEnd(llvm::TargetMachine& machine) : machine_(machine) {
  AddTargetAnalyses(passes_, machine);
  if (machine.addPassesToEmitFile(passes_, stream_, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    throw CompilerFailure(
        {Failure::Kind::kFatalError, machine.getTargetTriple().str() + " has no object files"});
  }
}

std::string BackEnd::GenerateObject(llvm::Module& module) {
  module.setTargetTriple(machine_.getTargetTriple());
  module.setDataLayout(machine_.createDataLayout());
  object_.clear();
  PassGate gate(module);
  const llvm::scope_exit remove([&] { gate.Remove(); });
  passes_.run(module);
  return std::string(object_);
}

int64_t ObjectSize(std::string_view object) {
  auto file = llvm::object::ObjectFile::createObjectFile({llvm::StringRef(object), "object"});
  if (!file) throw base::InputError("not an object file: " + llvm::toString(file.takeError()));
  uint64_t size = 0;
  for (const llvm::object::SectionRef& section : (*file)->sections()) {
    if (section.isBerkeleyText() || section.isBerkeleyData()) size += section.getSize();
  }
  return static_cast<int64_t>(size);
}

}  // namespace passgym::service
