#include "service/passes/contract/object_sizes.h"

#include <format>
#include <set>

#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "service/passes/contract/required_inlining.h"

namespace passgym::service {
namespace {

bool IsPassedAVariable(llvm::Function& function) {
  return llvm::any_of(CallsTo(function), [](const llvm::CallBase* call) {
    return llvm::any_of(call->args(), [](const llvm::Value* argument) {
      const auto* variable =
          llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(argument));
      return variable != nullptr && !variable->isConstant();
    });
  });
}

// Less those such as __printf_chk, which need no size.
std::multiset<std::string> SizeChecksOf(llvm::Function& function) {
  const auto is_size = [&](const llvm::Type* type) {
    return type->isIntegerTy(function.getDataLayout().getPointerSizeInBits());
  };
  std::multiset<std::string> checks;
  for (const llvm::CallBase* call : CallsIn(function)) {
    const std::string check = SizeCheckIn(*call);
    if (!check.empty() && llvm::any_of(call->getFunctionType()->params(), is_size))
      checks.insert(check);
  }
  return checks;
}

}  // namespace

std::string SizeCheckIn(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->getName().starts_with("__") ||
      !callee->getName().ends_with("_chk")) {
    return "";
  }
  const llvm::DataLayout& layout = call.getDataLayout();
  const llvm::Value* size = nullptr;  // The last size_t before any format.
  for (const llvm::Argument& parameter : callee->args()) {
    if (parameter.getType()->isIntegerTy(layout.getPointerSizeInBits()))
      size = call.getArgOperand(parameter.getArgNo());
  }
  const std::string name = callee->getName().str();
  if (const auto* query = llvm::dyn_cast_if_present<llvm::IntrinsicInst>(size);
      query != nullptr && query->getIntrinsicID() == llvm::Intrinsic::objectsize) {
    uint64_t bytes = 0;
    const bool is_known = llvm::getObjectSize(query->getArgOperand(0), bytes, layout, nullptr,
                                              {.EvalMode = llvm::ObjectSizeOpts::Mode::Max});
    return is_known ? std::format("{} {}", name, bytes) : "";
  }
  const auto* bytes = llvm::dyn_cast_if_present<llvm::ConstantInt>(size);
  if (bytes == nullptr) return name + " ?";
  return bytes->isMinusOne() ? "" : std::format("{} {}", name, bytes->getZExtValue());
}

FunctionGroup GainingChecks(llvm::Module& module, llvm::Module& reference) {
  FunctionGroup functions;
  FunctionGroup from_callers;
  for (llvm::Function& optimised : reference) {
    llvm::Function* function = module.getFunction(optimised.getName());
    if (function == nullptr) function = module.getFunction(optimised.getName().split('.').first);
    if (function == nullptr ||
        std::ranges::includes(SizeChecksOf(*function), SizeChecksOf(optimised))) {
      continue;
    }
    // If nothing below it asks for a size, it only inlines checks that are there already.
    const FunctionGroup reached = WithCallees({llvm::from_range, llvm::ArrayRef(function)});
    if (llvm::none_of(llvm::make_pointee_range(reached), AsksForSize)) continue;
    functions.insert(function);
    if (function->hasLocalLinkage() && (AsksForSize(*function) || IsPassedAVariable(*function)))
      from_callers.insert(function);
  }
  functions.insert_range(WithCallers(from_callers));
  return WithCallees(functions);
}

}  // namespace passgym::service
