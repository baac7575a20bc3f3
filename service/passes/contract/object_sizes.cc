#include "service/passes/contract/object_sizes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

namespace passgym {
namespace {

// An annotation costs nothing in the inliner's sums. Ours are those with no text.
bool IsMark(const llvm::CallBase& call) {
  return call.getIntrinsicID() == llvm::Intrinsic::annotation &&
         llvm::isa<llvm::ConstantPointerNull>(call.getArgOperand(1));
}

bool IsPassedAVariable(llvm::Function& function) {
  return llvm::any_of(CallsTo(function), [](const llvm::CallBase* call) {
    return llvm::any_of(call->args(), [](const llvm::Value* argument) {
      const auto* variable =
          llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(argument));
      return variable != nullptr && !variable->isConstant();
    });
  });
}

}  // namespace

SizeWatch::SizeWatch(llvm::Module& copy) : copy_(copy) {
  for (llvm::Function& function : copy) {
    for (llvm::CallBase* query : CallsIn(function)) {
      if (query->getIntrinsicID() != llvm::Intrinsic::objectsize) continue;
      llvm::IRBuilder<> builder(query->getNextNode());
      llvm::Constant* no_text = llvm::ConstantPointerNull::get(builder.getPtrTy());
      builder.CreateIntrinsic(llvm::Intrinsic::annotation, {query->getType(), builder.getPtrTy()},
                              {query, no_text, no_text, builder.getInt32(askers_.size())});
      askers_.push_back(function.getName().str());
    }
  }
}

FunctionGroup SizeWatch::Answering(llvm::Module& original) const {
  FunctionGroup functions;
  FunctionGroup through_arguments;
  for (llvm::Function& function : copy_) {
    llvm::Function* host = original.getFunction(function.getName());
    if (host == nullptr) host = original.getFunction(function.getName().split('.').first);
    for (const llvm::CallBase* mark : CallsIn(function)) {
      if (host == nullptr || !IsMark(*mark)) continue;
      const auto* size = llvm::dyn_cast<llvm::ConstantInt>(mark->getArgOperand(0));
      if (size != nullptr && size->isMinusOne()) continue;
      const auto* number = llvm::dyn_cast<llvm::ConstantInt>(mark->getArgOperand(3));
      const bool is_own = number != nullptr && askers_[number->getZExtValue()] == host->getName();
      functions.insert(host);
      if (host->hasLocalLinkage() && (is_own || IsPassedAVariable(*host)))
        through_arguments.insert(host);
    }
  }
  functions.insert_range(WithCallers(through_arguments));
  return WithCallees(functions);
}

}  // namespace passgym
