#include "service/passes/outliner/ir_costs.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/LEB128.h>

namespace passgym::service {
namespace {

int BytesOfConstant(const llvm::Constant& constant) {
  if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return 1 + static_cast<int>(llvm::divideCeil(number->getValue().getSignificantBits(), 7));
  if (llvm::isa<llvm::ConstantFP>(constant)) return constant.getType()->isFloatTy() ? 5 : 9;
  return llvm::isa<llvm::ConstantData, llvm::Function>(constant) ? 2 : 4;
}

bool IsAddressOfAccess(const llvm::Use& use) {
  return llvm::isa<llvm::LoadInst, llvm::StoreInst>(use.getUser()) &&
         use.getOperandNo() + 1 == use.getUser()->getNumOperands();
}

// A load or a store has room for an offset that does not wrap.
int BytesOfAddress(const llvm::GetElementPtrInst& address) {
  llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
  const llvm::DataLayout& layout = address.getDataLayout();
  llvm::APInt offset(layout.getIndexTypeSizeInBits(address.getType()), 0);
  address.collectOffset(layout, offset.getBitWidth(), scales, offset);
  int bytes = 0;
  for (const auto& [index, scale] : scales) bytes += scale.isOne() ? 1 : 4;
  if (const auto* base = llvm::dyn_cast<llvm::Constant>(address.getPointerOperand()))
    return bytes + BytesOfConstant(*base) - 2;
  if (offset.isZero()) return bytes;
  const bool is_folded =
      address.hasNoUnsignedWrap() && llvm::all_of(address.uses(), IsAddressOfAccess);
  return bytes + (is_folded ? static_cast<int>(llvm::getULEB128Size(offset.getZExtValue())) - 1
                            : static_cast<int>(llvm::getSLEB128Size(offset.getSExtValue())) + 2);
}

int BytesOfOperation(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::MemIntrinsic>(instruction)) return 3;
  if (llvm::isa<llvm::TruncInst, llvm::PtrToIntInst, llvm::IntToPtrInst, llvm::FreezeInst>(
          instruction))
    return 0;
  if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(instruction))
    return llvm::isa<llvm::LoadInst, llvm::CmpInst>(instruction.getOperand(0)) ? 0 : 2;
  return 1;
}

int WasmBytesOf(const llvm::Instruction& instruction) {
  if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return BytesOfAddress(*address);
  int bytes = BytesOfOperation(instruction);
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  for (const llvm::Use& operand : instruction.operands()) {
    const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
    if (constant == nullptr) continue;
    if (call == nullptr || !call->isCallee(&operand)) {
      bytes += BytesOfConstant(*constant);
    } else if (!llvm::isa<llvm::IntrinsicInst>(call)) {
      ++bytes;
    }
  }
  return bytes;
}

int ThumbBytesOf(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  int bytes = 3;
  if (call != nullptr) bytes = 4 + (2 * static_cast<int>(call->arg_size()));
  // These are mostly part of another instruction.
  if (llvm::isa<llvm::CastInst, llvm::FreezeInst>(instruction) || instruction.isShift() ||
      (address != nullptr && address->hasAllConstantIndices()))
    bytes = instruction.isShift() ? 1 : 0;
  for (const llvm::Value* operand : instruction.operand_values()) {
    if (llvm::isa<llvm::GlobalVariable, llvm::ConstantExpr>(operand)) bytes += 2;
  }
  return bytes;
}

}  // namespace

const IrCosts* IrCosts::For(const llvm::Triple& triple) {
  // A call has 2 or 3 bytes. The rest allows for what wasm-opt would have saved in the run.
  static constexpr IrCosts kWasm{
      .bytes_of = WasmBytesOf, .local = 2, .call = 4, .function = 8, .most_inputs = 8};
  // A call has 4 bytes. The rest allows for the registers that it overwrites.
  static constexpr IrCosts kThumb{
      .bytes_of = ThumbBytesOf, .local = 0, .call = 16, .function = 16, .most_inputs = 4};
  return triple.isWasm() ? &kWasm : triple.isThumb() ? &kThumb : nullptr;
}

}  // namespace passgym::service
