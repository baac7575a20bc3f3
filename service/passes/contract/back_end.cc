#include "service/passes/contract/back_end.h"

#include "service/passes/contract/functions.h"

namespace passgym::service {
namespace {

bool IsOnX87Stack(const llvm::Type* type, bool has_sse) {
  return type->isX86_FP80Ty() || (!has_sse && type->isFloatingPointTy()) ||
         llvm::any_of(type->subtypes(),
                      [&](const llvm::Type* part) { return IsOnX87Stack(part, has_sse); });
}

// The back end keeps the x87 stack balanced only if every call clobbers all of it (llvm#196864).
bool UsesX87(const llvm::Function& function) {
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  const bool has_sse = !features.contains("-sse2");
  const auto is_x87 = [&](const llvm::Value* value) {
    return IsOnX87Stack(value->getType(), has_sse);
  };
  return IsOnX87Stack(function.getFunctionType(), has_sse) ||
         llvm::any_of(instructions(function), [&](const llvm::Instruction& instruction) {
           return is_x87(&instruction) || llvm::any_of(instruction.operand_values(), is_x87);
         });
}

// On AArch64 and RISC-V, the outliner and the linker's thunks take registers that IPRA has promised
// to callers.
bool HasKnownRegisters(const llvm::Function& function) {
  return function.getParent()->getTargetTriple().getArch() == llvm::Triple::x86_64 &&
         HasUsualFrame(function) && !HasPrescribedCode(function) && !SeesItsFrame(function) &&
         !function.hasOptNone() && !UsesX87(function);
}

}  // namespace

// The linker can put another function in the place of any that is not local, as --wrap does.
bool SuitsIpra(const llvm::Function& function) {
  return function.hasLocalLinkage() && HasKnownRegisters(function);
}

// The outliner would move an `endbr64` away, and its functions are plain ones in the usual section.
// Windows cannot unwind through them (llvm#213862).
bool SuitsOutliner(const llvm::Function& function) {
  return !function.getParent()->getTargetTriple().isOSWindows() && HasUsualFrame(function) &&
         !HasPrescribedCode(function) && !HasOwnSection(function) && !SeesItsFrame(function) &&
         !function.hasOptNone();
}

void LimitIpra(llvm::Module& module, PassContext& context) {
  llvm::SmallPtrSet<const llvm::Function*, 8> unknown;
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration() && !HasKnownRegisters(function)) unknown.insert(&function);
  }
  std::vector<std::string> left_out;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const llvm::SmallVector<llvm::CallBase*> calls = CallsTo(function);
    const bool is_safe =
        function.hasLocalLinkage() && !unknown.contains(&function) &&
        llvm::none_of(calls, [&](auto* call) { return unknown.contains(call->getCaller()); });
    // A local function that does not recur saves no registers, which the unwinder would need.
    if (!is_safe || !function.doesNotThrow()) function.removeFnAttr(llvm::Attribute::NoRecurse);
    if (is_safe || calls.empty()) continue;
    // Callers rely only on a definition that is exact, and one that is `nobuiltin` is not.
    function.addFnAttr(llvm::Attribute::NoBuiltin);
    left_out.push_back(function.getName().str());
  }
  context.NoteLeftOut("-enable-ipra", left_out,
                      "it is safe only for a local function on x86-64, with a usual frame, and no "
                      "x87 value or assembly in it or its callers");
}

void LimitOutliner(llvm::Module& module, PassContext& context) {
  std::vector<std::string> left_out;
  for (llvm::Function& function : module) {
    if (function.isDeclarationForLinker() || SuitsOutliner(function)) continue;
    function.addFnAttr("nooutline");
    left_out.push_back(function.getName().str());
  }
  context.NoteLeftOut("-enable-machine-outliner", left_out,
                      "the source or the flags prescribe its section, its frame or its code");
}

void OutlineOnlyWithShortJumps(llvm::Module& module, const PassContext& context) {
  // A short jump reaches 1 MiB.
  constexpr unsigned kMostInstructions = 200'000;
  if (!module.getTargetTriple().isRISCV()) return;
  const bool is_large = module.getInstructionCount() > kMostInstructions;
  for (llvm::Function& function : module) {
    const bool is_outlined = function.hasMinSize() || context.Sets("enable-machine-outliner");
    const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
    if (!function.isDeclarationForLinker() && is_outlined &&
        (is_large || !features.contains("+relax")))
      function.addFnAttr("nooutline");
  }
}

}  // namespace passgym::service
