#include "service/passes/contract/library_calls.h"

#include <array>

#include <llvm/Analysis/TargetLibraryInfo.h>

#include "service/passes/contract/functions.h"

namespace passgym::service {
namespace {

// Loops, or malloc with memset, become calls to these.
constexpr std::array kIdioms = {"calloc", "memcpy", "memmove", "memset", "strlen", "wcslen"};

// An object or --wrap may replace these, with an effect that shows.
constexpr std::array kReplaceable = {"calloc", "fprintf", "fputc", "fputs",    "fwrite",
                                     "printf", "putchar", "puts",  "snprintf", "sprintf"};

void ForbidBuiltin(llvm::Function& function, llvm::StringRef name) {
  if (!function.hasFnAttribute("no-builtins")) function.addFnAttr(("no-builtin-" + name).str());
}

// In the module that defines one, it might otherwise come to call itself.
void KeepIdiomsInTheirFunctions(llvm::Module& module) {
  FunctionGroup defined;
  for (const char* name : kIdioms) {
    llvm::Function* function = module.getFunction(name);
    if (function != nullptr && !function->isDeclarationForLinker()) defined.insert(function);
  }
  for (llvm::Function* function : WithCallees(defined)) {
    for (const char* name : kIdioms) ForbidBuiltin(*function, name);
  }
}

// The linker has made the program's own functions local, so passes count on knowing every call to
// them. It leaves alone those that the back end may call, such as memcpy.
void AddNoCallsAtLink(llvm::Module& module) {
  const llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  std::vector<llvm::StringRef> names(kReplaceable.begin(), kReplaceable.end());
  for (const llvm::Function& function : module) {
    llvm::LibFunc known{};
    if (function.hasLocalLinkage() && library.getLibFunc(function.getName(), known))
      names.push_back(function.getName());
  }
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    for (const llvm::StringRef name : names) ForbidBuiltin(function, name);
  }
}

}  // namespace

void KeepLibraryCallsAsWritten(llvm::Module& module) {
  KeepIdiomsInTheirFunctions(module);
  if (IsLinked(module)) AddNoCallsAtLink(module);
}

}  // namespace passgym::service
