#include "service/passes/contract/back_end_calls.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

#include "service/passes/contract/functions.h"

namespace passgym::service {
namespace {

constexpr auto kImport = plan::Trait::Kind::kImport;

bool MayCallForFma(const llvm::IntrinsicInst& call) {
  const llvm::Triple& triple = call.getModule()->getTargetTriple();
  if (!triple.isX86()) return !triple.isAArch64();
  return call.getIntrinsicID() == llvm::Intrinsic::fma &&
         !call.getFunction()->getFnAttribute("target-features").getValueAsString().contains("+fma");
}

void AddMaths(const llvm::IntrinsicInst& call, plan::Traits& traits) {
  static const auto& always = *new llvm::Regex(
      "^(a?(sin|cos|tan)h?|sincos|atan2|pow|exp(2|10)?|log(2|10)?|ldexp|frexp|modf)$");
  static const auto& sometimes = *new llvm::Regex(
      "^(floor|ceil|trunc|nearbyint|roundeven|l?l?(rint|round)|fma|sqrt|(min|max)num)$");
  llvm::StringRef name = llvm::Intrinsic::getBaseName(call.getIntrinsicID()).rsplit('.').second;
  if (name == "fmuladd") name = "fma";  // FloatGuard makes one of the other.
  // Without NaNs these are comparisons, and passes may make them out of those.
  if (name.ends_with("num") && call.hasNoNaNs()) return;
  if (name == "fma" ? MayCallForFma(call) : sometimes.match(name)) {
    traits.insert({kImport, "the function " + name.str(), kMathsLibrary});
  } else if (name != "fma" && always.match(name)) {
    traits.insert({kImport, kMathsLibrary});
  }
}

}  // namespace

void AddLibrariesOfBackEnd(const llvm::Instruction& instruction, plan::Traits& traits) {
  const llvm::DataLayout& layout = instruction.getDataLayout();
  if (instruction.getOpcode() == llvm::Instruction::FRem) traits.insert({kImport, kMathsLibrary});
  if (llvm::Type* type = instruction.isAtomic() ? instruction.getAccessType() : nullptr;
      type != nullptr && layout.getTypeStoreSize(type) > layout.getPointerSize())
    traits.insert({kImport, "the library for wide atomics"});
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call != nullptr && !call->arg_empty() &&
      call->getArgOperand(0)->getType()->isFPOrFPVectorTy())
    AddMaths(*call, traits);
}

}  // namespace passgym::service
