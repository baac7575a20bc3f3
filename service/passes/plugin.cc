// Our passes as a plugin, so that stock `opt` can replay any result.

#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

#include "service/passes/registry.h"

namespace passgym {
namespace {

// A report's opt_args give every option on the command line, which holds for the whole run. Where
// only its passes were copied, the option holds from its place in them.
bool SetUnlessGiven(llvm::StringRef text) {
  const auto [name, value] = text.split('=');
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option == nullptr) return false;
  return option->getNumOccurrences() > 0 || !option->addOccurrence(0, name, value);
}

void Register(llvm::PassBuilder& builder) { RegisterOurPasses(builder, SetUnlessGiven); }

}  // namespace
}  // namespace passgym

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "passgym", PASSGYM_VERSION, passgym::Register};
}
