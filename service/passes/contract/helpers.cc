#include "service/passes/contract/helpers.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Support/Regex.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "service/passes/contract/diagnostic_listener.h"

namespace passgym::service {
namespace {

namespace isd = llvm::ISD;
using llvm::Instruction;

constexpr const char* kLevel = "passgym.reference-level";

unsigned WordBits(const llvm::Function& function) {
  return std::max(8U, function.getDataLayout().getLargestLegalIntTypeSizeInBits());
}

// These have every operation on words, floats and doubles.
bool IsComplete(const llvm::Function& function) {
  const llvm::Triple& triple = function.getParent()->getTargetTriple();
  return triple.isX86_64() || triple.isAArch64();
}

bool HasInstruction(const llvm::Function& function, isd::NodeType operation) {
  return IsComplete(function) ||
         SubtargetOf(function).getTargetLowering()->isOperationLegalOrCustom(
             operation, llvm::MVT::getIntegerVT(WordBits(function)));
}

bool IsPower(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::powi;
}

// It errs towards yes, and only saves the time to ask.
bool MayCallHelpers(const llvm::Function& function) {
  if (function.isDeclarationForLinker()) return false;
  const bool is_complete = IsComplete(function);
  const unsigned word_bits = WordBits(function);
  const auto is_foreign = [&](const llvm::Value* value) {
    const llvm::Type* type = value->getType()->getScalarType();
    if (type->isIntegerTy()) return type->getIntegerBitWidth() > word_bits;
    return type->isFloatingPointTy() && !(is_complete && (type->isFloatTy() || type->isDoubleTy()));
  };
  const auto may_call = [&](const Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    const bool is_arithmetic = call != nullptr && !call->getType()->isVoidTy();
    if (!is_arithmetic && llvm::isa<llvm::CallBase, llvm::GetElementPtrInst>(instruction))
      return false;
    return instruction.isAtomic() || IsPower(instruction) || is_foreign(&instruction) ||
           llvm::any_of(instruction.operand_values(), is_foreign) ||
           (!is_complete && (instruction.isIntDivRem() || is_arithmetic));
  };
  return !HasInstruction(function, isd::MUL) || llvm::any_of(instructions(function), may_call);
}

// Empty for any other symbol, such as memcpy or one for the stack protector.
std::string KindOfHelper(llvm::StringRef symbol) {
  static const auto& atomic = *new llvm::Regex("^__(atomic_|sync_|aarch64_(cas|swp|ld))");
  static const auto& floats = *new llvm::Regex(
      "^__(aeabi_(c?[fdh]|.*2[fdh])|gnu_[fh]2|gcc_q|[a-z]*[sdtxhbk]f([sdt]i)?[23]?$)");
  static const auto& division =
      *new llvm::Regex("^__(aeabi_)?(u?[il]?)(div|mod|divmod)([qhsdt]i)?[34]?$");
  static const auto& other =
      *new llvm::Regex("^__(aeabi_(l[la]s[lr]|lasr|lmul)|mspabi_.*|[a-z]*[qhsdt]i[234])$");
  if (atomic.match(symbol)) return "the compiler's helpers for atomics";
  if (floats.match(symbol)) return "the compiler's helpers for floats";
  // A quotient, a remainder or both, for one width and sign.
  if (llvm::SmallVector<llvm::StringRef> parts; division.match(symbol, &parts)) {
    const llvm::StringRef end = parts[1].empty() ? "3" : "mod";
    return ("a helper such as __" + parts[1] + parts[2] + "div" + parts[4] + end).str();
  }
  return other.match(symbol) ? "the helper " + symbol.str() : "";
}

// NOLINTBEGIN(readability-identifier-naming)
struct CollectHelpers : llvm::MachineFunctionPass {
  static inline char id = 0;
  explicit CollectHelpers(plan::Traits& traits) : MachineFunctionPass(id), traits(traits) {}

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    for (const llvm::MachineBasicBlock& block : function) {
      for (const llvm::MachineInstr& instruction : block) {
        if (instruction.isInlineAsm()) continue;
        for (const llvm::MachineOperand& operand : instruction.operands()) {
          if (operand.isSymbol()) Add(operand.getSymbolName());
          if (operand.isMCSymbol()) Add(operand.getMCSymbol()->getName());
          if (operand.isGlobal() && operand.getGlobal()->isDeclaration())
            Add(operand.getGlobal()->getName());
        }
      }
    }
    return false;
  }

  void Add(llvm::StringRef symbol) {
    if (std::string kind = KindOfHelper(symbol); !kind.empty())
      traits.insert({plan::Trait::Kind::kImport, std::move(kind)});
  }

  plan::Traits& traits;
};
// NOLINTEND(readability-identifier-naming)

// Whether the back end expands it in place only without a mark for size.
bool DependsOnMark(const Instruction& instruction, bool needs_constant) {
  const llvm::Function& function = *instruction.getFunction();
  const bool is_wide = instruction.getType()->getScalarSizeInBits() > WordBits(function);
  if (instruction.isShift())
    return is_wide && !llvm::isa<llvm::Constant>(instruction.getOperand(1));
  if (!instruction.isIntDivRem()) return IsPower(instruction);
  const llvm::APInt* divisor = nullptr;
  llvm::PatternMatch::match(instruction.getOperand(1), llvm::PatternMatch::m_APInt(divisor));
  return (divisor != nullptr ? !divisor->isPowerOf2() : !needs_constant) &&
         (is_wide || !(function.getParent()->getTargetTriple().isX86() ||
                       HasInstruction(function, isd::UDIV)));
}

bool DependsOnMark(const llvm::Function& function, bool needs_constant) {
  return llvm::any_of(instructions(function), [&](const Instruction& instruction) {
    return DependsOnMark(instruction, needs_constant);
  });
}

}  // namespace

plan::Traits HelpersOf(const llvm::Module& module) {
  plan::Traits traits;
  if (llvm::none_of(module, MayCallHelpers)) return traits;
  llvm::ValueToValueMapTy copies;
  const std::unique_ptr<llvm::Module> copy =
      llvm::CloneModule(module, copies, [](const llvm::GlobalValue* symbol) {
        const auto* function = llvm::dyn_cast<llvm::Function>(symbol);
        // A coroutine that is not lowered would crash the back end. The judge has a trait for it.
        return function != nullptr && MayCallHelpers(*function) && !function->isPresplitCoroutine();
      });
  llvm::StripDebugInfo(*copy);
  const DiagnosticListener listener(copy->getContext());
  const std::unique_ptr<llvm::TargetMachine> machine = MachineFor(*copy);
  llvm::legacy::PassManager passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine->getTargetIRAnalysis()));
  passes.add(new llvm::TargetLibraryInfoWrapperPass(copy->getTargetTriple()));
  llvm::TargetPassConfig* config = machine->createPassConfig(passes);
  auto* info = new llvm::MachineModuleInfoWrapperPass(machine.get());
  passes.add(config);
  passes.add(info);
  machine->getObjFileLowering()->Initialize(info->getMMI().getContext(), *machine);
  config->setDisableVerify(true);
  config->addISelPasses();
  config->setInitialized();
  passes.add(new CollectHelpers(traits));
  passes.run(*copy);
  return traits;
}

void NoteLevelForHelpers(llvm::Module& module, const Reference& reference) {
  // Inlining may yet make a divisor a constant.
  if (!reference.InlinesMoreThan(module) ||
      llvm::none_of(module, [](const llvm::Function& f) { return DependsOnMark(f, false); }))
    return;
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  reference.Run(*copy);
  const plan::Traits needed = HelpersOf(*copy);
  for (llvm::Function& function : *copy) {
    if (!function.isDeclaration()) MarkForLevel(function, llvm::OptimizationLevel::Oz);
  }
  if (std::ranges::includes(needed, HelpersOf(*copy))) return;
  llvm::LLVMContext& context = module.getContext();
  const char* name = reference.level.getSizeLevel() > 0 ? "Os" : "O2";
  module.getOrInsertNamedMetadata(kLevel)->addOperand(
      llvm::MDNode::get(context, llvm::MDString::get(context, name)));
}

void CallNoHelperForSize(llvm::Module& module) {
  llvm::NamedMDNode* note = module.getNamedMetadata(kLevel);
  if (note == nullptr) return;
  const Reference reference{note->getOperand(0)->getOperand(0).equalsStr("Os")
                                ? llvm::OptimizationLevel::Os
                                : llvm::OptimizationLevel::O2};
  note->eraseFromParent();
  for (llvm::Function& function : module) {
    if (DependsOnMark(function, true)) reference.Mark(function);
  }
}

}  // namespace passgym::service
