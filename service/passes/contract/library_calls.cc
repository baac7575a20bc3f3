#include "service/passes/contract/library_calls.h"

#include <array>

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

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

// The longest that a back end expands by itself at -O3, with AVX-512 or RISC-V's 1,024-bit vectors.
constexpr uint64_t kLongestExpandedCopy = 1024;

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

// With their callees.
FunctionGroup FunctionsForIdioms(llvm::Module& module) {
  FunctionGroup defined;
  for (llvm::GlobalValue& symbol : module.global_values()) {
    if (!MayStandForIdiom(symbol)) continue;
    auto* function = llvm::dyn_cast_if_present<llvm::Function>(symbol.getAliaseeObject());
    if (function != nullptr && !function->isDeclarationForLinker()) defined.insert(function);
  }
  return WithCallees(defined);
}

// In the module that defines one, it might otherwise come to call itself.
void KeepIdiomsInTheirFunctions(llvm::Module& module) {
  for (llvm::Function* function : FunctionsForIdioms(module)) {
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

// This intrinsic has no inline form.
void LoadAndStore(llvm::MemMoveInst& move, unsigned bytes) {
  llvm::IRBuilder<> builder(&move);
  llvm::Value* value =
      builder.CreateAlignedLoad(builder.getIntNTy(8 * bytes), move.getRawSource(),
                                move.getSourceAlign().valueOrOne(), move.isVolatile());
  builder.CreateAlignedStore(value, move.getRawDest(), move.getDestAlign().valueOrOne(),
                             move.isVolatile());
  move.eraseFromParent();
}

}  // namespace

void ExpandCopiesInIdioms(llvm::Module& module) {
  for (llvm::Function* function : FunctionsForIdioms(module)) {
    for (llvm::CallBase* call : CallsIn(*function)) {
      const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(call);
      const std::optional<llvm::APInt> length = copy ? copy->getLengthInBytes() : std::nullopt;
      if (!length || length->isZero() || length->ugt(kLongestExpandedCopy)) continue;
      if (auto* move = llvm::dyn_cast<llvm::MemMoveInst>(call)) {
        LoadAndStore(*move, length->getZExtValue());
        continue;
      }
      llvm::SmallVector<llvm::Type*, 3> types = {copy->getRawDest()->getType()};
      if (llvm::isa<llvm::MemCpyInst>(copy)) types.push_back(copy->getArgOperand(1)->getType());
      types.push_back(copy->getLength()->getType());
      call->setCalledFunction(llvm::Intrinsic::getOrInsertDeclaration(
          &module,
          llvm::isa<llvm::MemCpyInst>(copy) ? llvm::Intrinsic::memcpy_inline
                                            : llvm::Intrinsic::memset_inline,
          types));
    }
  }
}

void KeepLibraryCallsAsWritten(llvm::Module& module) {
  KeepIdiomsInTheirFunctions(module);
  if (IsLinked(module)) AddNoCallsAtLink(module);
}

}  // namespace passgym::service
