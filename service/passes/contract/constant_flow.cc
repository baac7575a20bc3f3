#include "service/passes/contract/constant_flow.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "service/passes/contract/functions.h"
#include "service/passes/reach.h"

namespace passgym::service {
namespace {

// As in (p + 2) - p, or x & 0: the result may be constant although no operand is.
bool MayCancel(const llvm::Instruction& instruction) {
  return instruction.isBinaryOp() && instruction.getType()->isIntOrIntVectorTy() &&
         instruction.getOpcode() != llvm::Instruction::Add;
}

}  // namespace

ConstantFlow::ConstantFlow(const llvm::Module& module) {
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.hasInitializer() || !(variable.isConstant() || variable.hasLocalLinkage()))
      continue;
    MarkRegion(RegionOf(&variable));
    // So may whatever it points to.
    if (HoldsPointer(variable.getValueType()))
      Join(RegionOf(&variable), PointeeOf(RegionOf(&variable)));
  }
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration() && function.hasAddressTaken())
      pointer_targets_.push_back(&function);
    for (const llvm::BasicBlock& block : function) {
      const auto* end = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
      if (end != nullptr && end->getReturnValue() != nullptr)
        results_[&function].push_back(end->getReturnValue());
    }
  }
  for (changed_ = true; std::exchange(changed_, false);) {
    for (const llvm::Function& function : module) {
      for (const llvm::Instruction& instruction : instructions(function)) Visit(instruction);
    }
  }
}

bool ConstantFlow::MayBeConstant(const llvm::Value* value) const {
  return llvm::isa<llvm::Constant>(value) || constants_.contains(value);
}

void ConstantFlow::Visit(const llvm::Instruction& instruction) {
  const auto may_be_constant = [&](const llvm::Value* value) { return MayBeConstant(value); };
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    const int region = RegionOf(load->getPointerOperand());
    if (regions_[region].holds_constant && !load->isVolatile()) Mark(load);
    if (HoldsPointer(load->getType())) Join(RegionOf(load), PointeeOf(region));
  } else if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    const llvm::Value* value = store->getValueOperand();
    const int region = RegionOf(store->getPointerOperand());
    if (HoldsPointer(value->getType()) && !llvm::isa<llvm::ConstantData>(value))
      Join(RegionOf(value), PointeeOf(region));
    if (!value->getType()->isPointerTy() && MayBeConstant(value)) MarkRegion(region);
  } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    VisitCall(*call);
  } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
    Mark(choice->getCondition());
  } else if (const auto* test = llvm::dyn_cast<llvm::CmpInst>(&instruction);
             test != nullptr && test->isEquality()) {
    if (MayBeConstant(test->getOperand(0))) Mark(test->getOperand(1));
    if (MayBeConstant(test->getOperand(1))) Mark(test->getOperand(0));
    Mark(test);
  } else if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::GetElementPtrInst,
                       llvm::InsertValueInst, llvm::ExtractValueInst, llvm::InsertElementInst,
                       llvm::ExtractElementInst, llvm::ShuffleVectorInst>(instruction)) {
    const unsigned first = llvm::isa<llvm::SelectInst>(instruction) ? 1 : 0;
    for (const llvm::Value* operand : llvm::drop_begin(instruction.operand_values(), first))
      Assign(&instruction, operand);
  } else if (llvm::isa<llvm::CmpInst>(instruction) || MayCancel(instruction) ||
             llvm::all_of(instruction.operand_values(), may_be_constant)) {
    Mark(&instruction);
  }
}

void ConstantFlow::VisitCall(const llvm::CallBase& call) {
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call)) {
    const int from = RegionOf(copy->getRawSource());
    if (regions_[from].holds_constant) MarkRegion(RegionOf(copy->getRawDest()));
    return Join(PointeeOf(from), PointeeOf(RegionOf(copy->getRawDest())));
  }
  if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&call))
    return MarkRegion(RegionOf(fill->getRawDest()));

  const auto enter = [&](const llvm::Function* callee) {
    for (const auto [parameter, argument] : llvm::zip(callee->args(), call.args()))
      Assign(&parameter, argument);
    if (const auto results = results_.find(callee); results != results_.end()) {
      for (const llvm::Value* result : results->second) Assign(&call, result);
    }
  };
  const llvm::Function* callee = CalleeOf(call);
  if (callee == nullptr) {
    for (const llvm::Function* target : pointer_targets_) {
      if (target->getFunctionType() == call.getFunctionType()) enter(target);
    }
  } else if (!callee->isDeclaration()) {
    enter(callee);
  } else if (callee->getName() == "calloc") {
    MarkRegion(RegionOf(&call));
  } else if (callee->isIntrinsic() || LibraryOf(*callee) != Library::kNone) {
    const auto is_known = [&](const llvm::Value* argument) {
      if (!argument->getType()->isPointerTy()) return MayBeConstant(argument);
      return regions_[RegionOf(argument)].holds_constant;
    };
    if (!call.arg_empty() && llvm::all_of(call.args(), is_known)) Mark(&call);
  }
}

void ConstantFlow::Assign(const llvm::Value* to, const llvm::Value* from) {
  if (HoldsPointer(to->getType()) && HoldsPointer(from->getType()) &&
      !llvm::isa<llvm::ConstantData>(from)) {
    Join(RegionOf(to), RegionOf(from));
  }
  if (MayBeConstant(from) && !llvm::isa<llvm::UndefValue>(from)) Mark(to);
}

void ConstantFlow::Mark(const llvm::Value* value) {
  if (value->getType()->isPointerTy() || value->getType()->isVoidTy() || MayBeConstant(value))
    return;
  constants_.insert(value);
  changed_ = true;
  // In unoptimised IR, what is learned of a variable is learned of one load of it.
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
      load != nullptr && llvm::isa<llvm::AllocaInst>(load->getPointerOperand())) {
    MarkRegion(RegionOf(load->getPointerOperand()));
  }
}

void ConstantFlow::MarkRegion(int region) {
  changed_ |= !std::exchange(regions_[Find(region)].holds_constant, true);
}

int ConstantFlow::NewRegion() {
  regions_.push_back({.parent = static_cast<int>(regions_.size())});
  return regions_.back().parent;
}

int ConstantFlow::Find(int region) {
  while (regions_[region].parent != region)
    region = regions_[region].parent = regions_[regions_[region].parent].parent;
  return region;
}

int ConstantFlow::RegionOf(const llvm::Value* pointer) {
  if (llvm::isa<llvm::Constant>(pointer) && pointer->getType()->isPointerTy())
    pointer = llvm::getUnderlyingObject(pointer);
  const auto [place, is_new] = region_of_.try_emplace(pointer);
  if (is_new) place->second = NewRegion();
  return Find(place->second);
}

int ConstantFlow::PointeeOf(int region) {
  region = Find(region);
  if (regions_[region].pointee < 0) {
    const int pointee = NewRegion();
    regions_[region].pointee = pointee;
  }
  return Find(regions_[region].pointee);
}

void ConstantFlow::Join(int a, int b) {
  while (a >= 0 && b >= 0 && Find(a) != Find(b)) {
    Region& kept = regions_[Find(a)];
    Region& gone = regions_[Find(b)];
    gone.parent = kept.parent;
    kept.holds_constant |= gone.holds_constant;
    changed_ = true;
    a = kept.pointee;
    b = gone.pointee;
    if (kept.pointee < 0) kept.pointee = gone.pointee;
  }
}

}  // namespace passgym::service
