#include "service/compiler/plain_function.h"

#include <array>

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "service/compiler/plain_instruction.h"
#include "service/compiler/value_hasher.h"
#include "service/compiler/wiring.h"

namespace passgym::service {
namespace {

using llvm::Attribute;
using llvm::dyn_cast;
using llvm::Instruction;

// Past this many forms they are all forgotten, so that a long episode does not hoard them.
constexpr size_t kMostForms = 1 << 16;

// A form is all that decides whether a call or an attachment is valid. What it takes by address
// lives as long as the context.
constexpr uint64_t kNoForm = 0;

uint64_t Address(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// Those for which the verifier looks at nothing but the call itself.
bool IsPlainIntrinsic(const llvm::IntrinsicInst& call) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  return llvm::isa<llvm::LifetimeIntrinsic, llvm::MemIntrinsic, llvm::AssumeInst>(call) ||
         id == llvm::Intrinsic::expect || llvm::isTriviallyVectorizable(id);
}

uint64_t FormOf(const llvm::CallInst& call) {
  const auto* callee = dyn_cast<llvm::Function>(call.getCalledOperand());
  const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&call);
  if (call.isMustTailCall() || call.hasOperandBundles()) return kNoForm;
  if (callee == nullptr && llvm::isa<llvm::Constant, llvm::InlineAsm>(call.getCalledOperand())) {
    return kNoForm;
  }
  uint64_t form = Mix(Address(call.getFunctionType()), Address(call.getType()),
                      Address(call.getAttributes().getRawPointer()), call.getCallingConv());
  if (intrinsic != nullptr) {
    if (!IsPlainIntrinsic(*intrinsic)) return kNoForm;
    form = Mix(form, HashText(callee->getName()), Address(callee->getAttributes().getRawPointer()));
  } else if (BindsCalls(call.getAttributes()) ||
             (callee != nullptr &&
              (callee->isIntrinsic() || BindsCalls(callee->getAttributes())))) {
    return kNoForm;
  }
  const bool is_marker = llvm::isa<llvm::LifetimeIntrinsic>(call);
  for (const llvm::Use& operand : call.operands()) {
    form = Mix(form, Address(operand->getType()));
    if (is_marker) {
      form = Mix(form, operand->getValueID());
    } else if (intrinsic != nullptr && call.isArgOperand(&operand) &&
               callee->hasParamAttribute(operand.getOperandNo(), Attribute::ImmArg)) {
      if (!llvm::isa<llvm::ConstantInt>(operand)) return kNoForm;
      form = Mix(form, Address(operand.get()));
    }
  }
  return form | 1;
}

uint64_t FormOf(const Instruction& instruction, unsigned kind, const llvm::MDNode& node) {
  using Context = llvm::LLVMContext;
  static constexpr std::array kPlainKinds = {
      Context::MD_tbaa,    Context::MD_loop,       Context::MD_tbaa_struct, Context::MD_range,
      Context::MD_nonnull, Context::MD_noundef,    Context::MD_align,       Context::MD_noalias,
      Context::MD_prof,    Context::MD_alias_scope};
  if (!llvm::is_contained(kPlainKinds, kind) || !node.isResolved()) return kNoForm;
  const uint64_t form = Mix(Address(&node), kind);
  if (kind == Context::MD_tbaa && llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    return form | 1;
  }
  return Mix(form, instruction.getOpcode(), instruction.getNumOperands(),
             Address(instruction.getType())) |
         1;
}

// Stops at the first form that `visit` refuses.
template <typename Visit>
bool AllForms(const Instruction& instruction, const Visit& visit) {
  const auto* call = dyn_cast<llvm::CallInst>(&instruction);
  if (call != nullptr && !visit(FormOf(*call))) return false;
  if (!instruction.hasMetadataOtherThanDebugLoc()) return true;
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>, 4> attachments;
  instruction.getAllMetadataOtherThanDebugLoc(attachments);
  return llvm::all_of(attachments, [&](const auto& attachment) {
    return visit(FormOf(instruction, attachment.first, *attachment.second));
  });
}

bool HasPlainHeader(const llvm::Function& function) {
  return !function.isDeclaration() && function.getSubprogram() == nullptr &&
         !function.hasFnAttribute(Attribute::Naked) && !BindsCalls(function.getAttributes());
}

}  // namespace

bool BindsCalls(llvm::AttributeList attributes) {
  static constexpr std::array kBinding = {Attribute::ImmArg, Attribute::InAlloca,
                                          Attribute::Preallocated, Attribute::Speculatable,
                                          Attribute::SwiftError};
  return llvm::any_of(kBinding, [&](auto kind) { return attributes.hasAttrSomewhere(kind); });
}

void PlainFunctions::Learn(const llvm::Function& function) {
  if (!HasPlainHeader(function)) return;
  if (accepted_.size() > kMostForms) accepted_.clear();
  for (const Instruction& instruction : llvm::instructions(function)) {
    AllForms(instruction, [&](uint64_t form) {
      if (form != kNoForm) accepted_.insert(form);
      return true;
    });
  }
}

bool PlainFunctions::IsValid(const llvm::Function& function) const {
  if (!HasPlainHeader(function)) return false;
  for (const Instruction& instruction : llvm::instructions(function)) {
    if (!IsPlainAndValid(instruction) ||
        !AllForms(instruction, [&](uint64_t form) { return accepted_.contains(form); })) {
      return false;
    }
  }
  return IsWellWired(function);
}

}  // namespace passgym::service
