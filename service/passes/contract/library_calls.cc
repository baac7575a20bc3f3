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

// Passes make calls to these, of loops or of other calls.
constexpr std::array kMadeByPasses = {
    "bcmp",    "malloc",  "memccpy", "memchr",  "memcmp",  "mempcpy",   "memrchr",  "stpcpy",
    "stpncpy", "strcat",  "strchr",  "strcmp",  "strcpy",  "strdup",    "strlcat",  "strlcpy",
    "strlen",  "strncat", "strncmp", "strncpy", "strnlen", "vsnprintf", "vsprintf", "wcslen"};

// With --wrap, --defsym or a script, a function such as __wrap_memset or fast_memset takes its
// calls.
bool MayStandForIdiom(const llvm::GlobalValue& symbol) {
  const llvm::StringRef name = symbol.getName();
  return name.starts_with("__aeabi_mem") || llvm::any_of(kIdioms, [&](llvm::StringRef idiom) {
           return name == idiom || (!symbol.hasLocalLinkage() && name.ends_with(idiom) &&
                                    name.drop_back(idiom.size()).ends_with("_"));
         });
}

void ForbidBuiltin(llvm::Function& function, llvm::StringRef name) {
  if (!function.hasFnAttribute("no-builtins")) function.addFnAttr(("no-builtin-" + name).str());
}

// In the module that defines one, it might otherwise come to call itself.
void KeepIdiomsInTheirFunctions(llvm::Module& module) {
  FunctionGroup defined;
  for (llvm::GlobalValue& symbol : module.global_values()) {
    if (!MayStandForIdiom(symbol)) continue;
    auto* function = llvm::dyn_cast_if_present<llvm::Function>(symbol.getAliaseeObject());
    if (function != nullptr && !function->isDeclarationForLinker()) defined.insert(function);
  }
  for (llvm::Function* function : WithCallees(defined)) {
    for (const char* name : kIdioms) ForbidBuiltin(*function, name);
  }
}

// The linker has made the program's own functions local, so passes count on knowing every call to
// them. It leaves alone those that the back end may call, such as memcpy. It has also chosen the
// archives' members by now, so a new call to a function in bitcode would go to address 0.
void AddNoCallsAtLink(llvm::Module& module) {
  const llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  std::vector<llvm::StringRef> names(kReplaceable.begin(), kReplaceable.end());
  for (const char* name : kMadeByPasses) {
    if (module.getNamedValue(name) == nullptr) names.emplace_back(name);
  }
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
