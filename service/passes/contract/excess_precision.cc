#include "service/passes/contract/excess_precision.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/StructuralHash.h>

#include "service/passes/contract/reference.h"

namespace passgym::service {
namespace {

bool IsFloatOrDouble(const llvm::Value* value) {
  const llvm::Type* type = value->getType()->getScalarType();
  return type->isFloatTy() || type->isDoubleTy();
}

// LLVM's hash leaves out attributes, the order of blocks, flags and weights.
llvm::stable_hash HashOf(const llvm::Function& function) {
  std::vector<llvm::stable_hash> parts = {
      llvm::StructuralHash(function, /*DetailedHash=*/true), function.getCallingConv(),
      llvm::xxh3_64bits(function.getAttributes().getFnAttrs().getAsString())};
  for (const llvm::Instruction& instruction : instructions(function)) {
    parts.insert(parts.end(), {instruction.getOpcode(), instruction.getRawSubclassOptionalData(),
                               instruction.hasMetadata(llvm::LLVMContext::MD_prof)});
    if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      parts.insert(parts.end(), {call->getCallingConv(), call->getTailCallKind()});
  }
  return llvm::stable_hash_combine(parts);
}

}  // namespace

bool HasExcessPrecision(const llvm::Function& function) {
  return function.getParent()->getTargetTriple().isX86() &&
         llvm::any_of(instructions(function),
                      [](const llvm::Instruction& instruction) {
                        return IsFloatOrDouble(&instruction) ||
                               llvm::any_of(instruction.operand_values(), IsFloatOrDouble);
                      }) &&
         SubtargetOf(function).checkFeatures("+x87") &&
         !SubtargetOf(function).checkFeatures("+sse2");
}

void AddX87Code(const llvm::Function& function, plan::Traits& traits) {
  if (HasExcessPrecision(function)) {
    traits.insert(
        {plan::Trait::Kind::kX87Code, function.getName().str(), std::to_string(HashOf(function))});
  }
}

void ShowOptionsInX87Code(llvm::Module& module, const PassContext& context) {
  if (context.options.empty()) return;
  for (llvm::Function& function : module) {
    if (HasExcessPrecision(function))
      function.addFnAttr("passgym-options", llvm::join(context.options, " "));
  }
}

}  // namespace passgym::service
