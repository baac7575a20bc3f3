#include "service/passes/linked_calls.h"

#include <array>
#include <format>

#include "service/passes/contract/functions.h"

namespace passgym::service {
namespace {

// A call through the GOT is a byte longer.
constexpr size_t kBytesInPltEntry = 16;

// The back end makes calls of its own to the first four. LLVM knows the others, but glibc may lack
// them.
constexpr std::array kKeepingTheirEntry = {"memcpy",   "memmove", "memset", "memcmp",
                                           "reallocf", "strlcat", "strlcpy"};

constexpr const char* kSharesSaving = "passgym-save-restore";
constexpr int kMostSavedRegisters = 13;  // ra, and s0 to s11.

// As RISC-V's ABI has them. __riscv_save_N is called with its return address in t0. It stores ra
// and the first N saved registers downwards from the top of a new frame, of a multiple of 16 bytes.
// A function ends with a jump to __riscv_restore_N. Those with equal frames are one routine.
std::string SavingRoutines(int word, int alignment) {
  std::string text;
  for (int first = 0; first < kMostSavedRegisters; first += 16 / word) {
    const int count = std::min(first + (16 / word), kMostSavedRegisters);
    const int frame = (first * word) + 16;
    for (const bool saves : {true, false}) {
      const char* name = saves ? "__riscv_save" : "__riscv_restore";
      text += std::format(".pushsection .text.{}_{},\"ax\",@progbits\n.balign {}\n", name, first,
                          alignment);
      for (int n = first; n < count; ++n) {
        text += std::format(".weak {0}_{1}\n.hidden {0}_{1}\n.type {0}_{1},@function\n{0}_{1}:\n",
                            name, n);
      }
      if (saves) text += std::format("addi sp, sp, -{}\n", frame);
      for (int i = 0; i < count; ++i) {
        text += std::format("{}{} {}, {}(sp)\n", saves ? 's' : 'l', word == 4 ? 'w' : 'd',
                            i == 0 ? "ra" : std::format("s{}", i - 1), frame - ((i + 1) * word));
      }
      text += saves ? "jr t0\n" : std::format("addi sp, sp, {}\nret\n", frame);
      text += ".popsection\n";
    }
  }
  return text;
}

}  // namespace

llvm::PreservedAnalyses NoPltPass::run(llvm::Module& module,
                                       llvm::ModuleAnalysisManager& /*analyses*/) {
  const llvm::Triple& triple = module.getTargetTriple();
  const llvm::Function* main = module.getFunction("main");
  if (!IsLinked(module) || triple.getArch() != llvm::Triple::x86_64 || !triple.isOSLinux() ||
      main == nullptr || main->isDeclaration())
    return llvm::PreservedAnalyses::all();
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() || function.isDSOLocal() || function.hasExternalWeakLinkage() ||
        LibraryOf(function) != Library::kC ||
        llvm::is_contained(kKeepingTheirEntry, function.getName()))
      continue;
    const llvm::SmallVector<llvm::CallBase*> calls = CallsTo(function);
    const auto is_hardened = [](auto* call) { return HasPrescribedCode(*call->getCaller()); };
    if (calls.size() < kBytesInPltEntry && llvm::none_of(calls, is_hardened))
      function.addFnAttr(llvm::Attribute::NonLazyBind);
  }
  return llvm::PreservedAnalyses::none();
}

// The routines have no unwind table, landing pad or shadow stack. They restore some registers that
// the function did not change, which would undo a callee's store to a global register variable.
void ShareSavingOfRegisters(llvm::Function& function) {
  const llvm::Module& module = *function.getParent();
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  const auto* abi = llvm::dyn_cast_if_present<llvm::MDString>(module.getModuleFlag("target-abi"));
  if (!IsLinked(module) || !module.getTargetTriple().isRISCV() || abi == nullptr ||
      abi->getString().ends_with("e") || features.empty() || features.contains("+reserve-x") ||
      features.contains("+save-restore") || function.needsUnwindTableEntry() ||
      function.hasOptNone() || HasPrescribedCode(function) || SeesItsFrame(function) ||
      function.hasFnAttribute(llvm::Attribute::ShadowCallStack) ||
      function.hasFnAttribute("hw-shadow-stack"))
    return;
  function.addFnAttr("target-features", (features + kSavingFeature).str());
  function.addFnAttr(kSharesSaving);
}

void DefineSavingRoutines(llvm::Module& module) {
  const auto names_routine = [](llvm::StringRef text) {
    return text.contains("__riscv_save_") || text.contains("__riscv_restore_");
  };
  const auto user =
      llvm::find_if(module, [](const auto& each) { return each.hasFnAttribute(kSharesSaving); });
  if (user == module.end() || names_routine(module.getModuleInlineAsm()) ||
      llvm::any_of(module, [&](const auto& each) { return names_routine(each.getName()); }))
    return;
  const bool is_compressed =
      user->getFnAttribute("target-features").getValueAsString().contains("+zca");
  module.appendModuleInlineAsm(
      SavingRoutines(module.getTargetTriple().isRISCV32() ? 4 : 8, is_compressed ? 2 : 4));
}

}  // namespace passgym::service
