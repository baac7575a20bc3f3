#include "service/passes/contract/functions.h"

#include <array>

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>

namespace passgym::service {
namespace {

constexpr const char* kSameRegister = "=r,0";

using llvm::Attribute;

bool IsInCxxLibrary(llvm::StringRef name) {
  // Members, vtables and type information in namespace std, operators new and delete, the ABI.
  static const auto& pattern = *new llvm::Regex(
      "^(_Z(T[VTISC]|Th[^_]*_|Tv[^_]*_[^_]*_)?N?K?[RO]?(S[tsaiod]|9__gnu_cxx|10__cxxabiv1)|"
      "_Z(n[wa][mj]|d[la]Pv)(m|j|St11align_val_t|RKSt9nothrow_t)*$|__gxx_personality|"
      "__cxa_(begin_catch|end_catch|rethrow|throw|guard|allocate|free|pure_virtual|deleted_virtual|"
      "bad_|call_unexpected|get_exception_ptr|thread_atexit)|__dynamic_cast$)");
  return name.starts_with("_") && pattern.match(name);
}

bool IsInCLibrary(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  // The back end may call these in any program.
  if (llvm::is_contained({"memcpy", "memmove", "memset", "memcmp"}, name)) return true;
  if (function.hasFnAttribute("no-builtins")) return false;  // As with -ffreestanding.
  // The table takes microseconds to make, and a process sees few targets.
  static thread_local std::optional<std::pair<llvm::Triple, llvm::TargetLibraryInfoImpl>> known;
  const llvm::Triple& triple = function.getParent()->getTargetTriple();
  if (!known || known->first != triple) known.emplace(triple, llvm::TargetLibraryInfoImpl(triple));
  llvm::LibFunc id{};
  return known->second.getLibFunc(function, id) ||
         (name.starts_with("__") && name.ends_with("_chk"));
}

}  // namespace

llvm::SmallVector<llvm::CallBase*> CallsIn(llvm::Function& function) {
  llvm::SmallVector<llvm::CallBase*> calls;
  for (llvm::Instruction& instruction : instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) calls.push_back(call);
  }
  return calls;
}

llvm::SmallVector<llvm::CallBase*> CallsTo(llvm::Function& function) {
  llvm::SmallVector<llvm::CallBase*> calls;
  for (const llvm::Use& use : function.uses()) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    if (call != nullptr && call->isCallee(&use)) calls.push_back(call);
  }
  return calls;
}

llvm::Function* CalleeOf(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

FunctionGroup WithCallees(FunctionGroup functions) {
  for (size_t i = 0; i < functions.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    for (const llvm::CallBase* call : CallsIn(*functions[i])) {
      llvm::Function* callee = CalleeOf(*call);
      if (callee != nullptr && !callee->isDeclaration()) functions.insert(callee);
    }
  }
  return functions;
}

FunctionGroup WithCallers(FunctionGroup functions) {
  for (size_t i = 0; i < functions.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    for (llvm::CallBase* call : CallsTo(*functions[i])) functions.insert(call->getCaller());
  }
  return functions;
}

llvm::StringRef SourceName(const llvm::Function& function) {
  return function.hasName() ? function.getName()
                            : function.getFnAttribute(kStrippedName).getValueAsString();
}

bool HasOwnSection(const llvm::Function& function) {
  return function.hasSection() && function.getSection() != ".text.startup";
}

bool IsInterruptHandler(const llvm::Function& function) {
  namespace convention = llvm::CallingConv;
  return function.hasFnAttribute("interrupt") || function.hasFnAttribute("signal") ||
         llvm::is_contained({convention::X86_INTR, convention::MSP430_INTR, convention::AVR_INTR,
                             convention::AVR_SIGNAL, convention::M68k_INTR},
                            function.getCallingConv());
}

bool IsUsualConvention(llvm::CallingConv::ID convention) {
  return llvm::is_contained({llvm::CallingConv::C, llvm::CallingConv::Fast,
                             llvm::CallingConv::ARM_AAPCS, llvm::CallingConv::ARM_AAPCS_VFP},
                            convention);
}

bool HasUsualFrame(const llvm::Function& function) {
  return IsUsualConvention(function.getCallingConv()) && !IsInterruptHandler(function) &&
         !function.hasFnAttribute(Attribute::Naked) &&
         llvm::none_of(std::array{"no_caller_saved_registers", "no_callee_saved_registers",
                                  "cmse_nonsecure_entry", "split-stack"},
                       [&](const char* name) { return function.hasFnAttribute(name); });
}

llvm::Value* Opaque(llvm::Value* value, bool stays, llvm::IRBuilderBase& builder) {
  llvm::FunctionType* type = llvm::FunctionType::get(value->getType(), value->getType(), false);
  llvm::CallInst* same =
      builder.CreateCall(llvm::InlineAsm::get(type, "", kSameRegister, stays), value);
  same->setDoesNotThrow();
  if (!stays) {
    same->setDoesNotAccessMemory();
    same->addFnAttr(Attribute::WillReturn);
  }
  return same;
}

bool IsRealAssembly(const llvm::CallBase& call) {
  const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  return assembly != nullptr &&
         !(assembly->getAsmString().empty() && assembly->getConstraintString() == kSameRegister);
}

bool SeesItsFrame(const llvm::Function& function) {
  return llvm::any_of(instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr &&
           (IsRealAssembly(*call) || call->hasFnAttr(Attribute::ReturnsTwice) ||
            llvm::is_contained({llvm::Intrinsic::returnaddress, llvm::Intrinsic::frameaddress,
                                llvm::Intrinsic::addressofreturnaddress,
                                llvm::Intrinsic::eh_sjlj_setjmp, llvm::Intrinsic::eh_sjlj_longjmp,
                                llvm::Intrinsic::eh_unwind_init, llvm::Intrinsic::eh_dwarf_cfa},
                               call->getIntrinsicID()));
  });
}

bool HasPrescribedCode(const llvm::Function& function) {
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  return function.getParent()->getModuleFlag("cf-protection-branch") != nullptr ||
         function.hasFnAttribute(Attribute::FnRetThunkExtern) ||
         function.hasFnAttribute(Attribute::SpeculativeLoadHardening) ||
         llvm::any_of(
             std::array{"patchable-function", "patchable-function-entry", "fentry-call",
                        "function-instrument", "xray-instruction-threshold", "zero-call-used-regs"},
             [&](const char* name) { return function.hasFnAttribute(name); }) ||
         llvm::any_of(
             std::array{"+retpoline", "+lvi-", "+harden-sls", "+seses", "+experimental-zicfilp"},
             [&](const char* feature) { return features.contains(feature); });
}

bool IsUnguarded(const llvm::Module& module) {
  return module.getNamedMetadata(kUnguarded) != nullptr;
}

Library LibraryOf(const llvm::GlobalValue& symbol) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
  // A header's own wrapper may have the name of a library's function.
  if (function != nullptr && !function->isDeclaration() &&
      function->hasFnAttribute(Attribute::AlwaysInline))
    return Library::kNone;
  if (IsInCxxLibrary(symbol.getName())) return Library::kCxx;
  if (symbol.getName() == "__dso_handle" && symbol.getParent()->getTargetTriple().isOSLinux())
    return Library::kC;
  if (function == nullptr || !function->isDeclaration() || !IsInCLibrary(*function)) {
    return Library::kNone;
  }
  const bool takes_float = llvm::any_of(function->getFunctionType()->params(),
                                        std::mem_fn(&llvm::Type::isFloatingPointTy));
  return takes_float ? Library::kMath : Library::kC;
}

}  // namespace passgym::service
