// The one list of all that a function's body holds. A sink turns it into numbers:
//
//   Add(numbers...)
//   Of(x)      the number for a type, an attribute list, a value, a metadata node or a string node
//   Meet(x)    comes ahead of what each argument, block, instruction and operand holds
#pragma once

#include <cstdint>
#include <utility>

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Instructions.h>

#include "service/compiler/value_hasher.h"

namespace passgym::service {

template <typename Sink>
class BodyWalk {
 public:
  explicit BodyWalk(Sink& sink) : sink_(sink) {}

  void AddBody(const llvm::Function& function) {
    sink_.Add(sink_.Of(function.getFunctionType()));
    for (const llvm::Argument& argument : function.args()) sink_.Meet(argument);
    for (const llvm::BasicBlock& block : function) {
      sink_.Meet(block);
      for (const Instruction& instruction : block) AddInstruction(instruction);
    }
  }

 private:
  using Instruction = llvm::Instruction;

  // Marks, so that no two bodies give the same list.
  enum Mark : uint64_t { kDebugPlace = 1, kDebugRecord, kValue, kValueList };

  void AddInstruction(const Instruction& instruction) {
    sink_.Meet(instruction);
    sink_.Add(instruction.getOpcode() << 8 | instruction.getRawSubclassOptionalData() << 16 |
                  uint64_t{instruction.getNumOperands()} << 32,
              sink_.Of(instruction.getType()));
    for (const llvm::Use& operand : instruction.operands()) {
      sink_.Meet(operand);
      if (const auto* wrapper = llvm::dyn_cast<llvm::MetadataAsValue>(operand.get())) {
        AddMetadata(wrapper->getMetadata());
      } else {
        sink_.Add(sink_.Of(operand.get()));
      }
    }
    AddFields(instruction);
    if (const llvm::MDNode* place = instruction.getDebugLoc().getAsMDNode()) {
      sink_.Add(kDebugPlace, sink_.Of(place));
    }
    if (instruction.hasMetadataOtherThanDebugLoc()) {
      attachments_.clear();
      instruction.getAllMetadataOtherThanDebugLoc(attachments_);
      for (const auto& [kind, node] : attachments_) sink_.Add(~uint64_t{kind}, sink_.Of(node));
    }
    for (const llvm::DbgRecord& record : instruction.getDbgRecordRange()) AddDebugRecord(record);
  }

  // What an instruction holds besides its operands.
  void AddFields(const Instruction& instruction) {
    const auto add_access = [&](const auto& access) {
      sink_.Add(llvm::Log2(access.getAlign()) | access.isVolatile() << 8 |
                static_cast<int>(access.getOrdering()) << 16 | access.getSyncScopeID() << 24);
    };
    const auto add_all = [&](const auto& numbers) {
      sink_.Add(numbers.size());
      for (const auto number : numbers) sink_.Add(number);
    };
    switch (instruction.getOpcode()) {
      case Instruction::Load:
        return add_access(llvm::cast<llvm::LoadInst>(instruction));
      case Instruction::Store:
        return add_access(llvm::cast<llvm::StoreInst>(instruction));
      case Instruction::AtomicRMW:
        add_access(llvm::cast<llvm::AtomicRMWInst>(instruction));
        return sink_.Add(llvm::cast<llvm::AtomicRMWInst>(instruction).getOperation());
      case Instruction::AtomicCmpXchg: {
        const auto& exchange = llvm::cast<llvm::AtomicCmpXchgInst>(instruction);
        return sink_.Add(llvm::Log2(exchange.getAlign()), exchange.isVolatile(), exchange.isWeak(),
                         exchange.getSuccessOrdering(), exchange.getFailureOrdering(),
                         exchange.getSyncScopeID());
      }
      case Instruction::Fence: {
        const auto& fence = llvm::cast<llvm::FenceInst>(instruction);
        return sink_.Add(fence.getOrdering(), fence.getSyncScopeID());
      }
      case Instruction::Alloca: {
        const auto& slot = llvm::cast<llvm::AllocaInst>(instruction);
        return sink_.Add(sink_.Of(slot.getAllocatedType()), llvm::Log2(slot.getAlign()),
                         slot.isUsedWithInAlloca(), slot.isSwiftError());
      }
      case Instruction::GetElementPtr:
        return sink_.Add(
            sink_.Of(llvm::cast<llvm::GetElementPtrInst>(instruction).getSourceElementType()));
      case Instruction::ICmp:
      case Instruction::FCmp:
        return sink_.Add(llvm::cast<llvm::CmpInst>(instruction).getPredicate());
      case Instruction::PHI:
        for (const llvm::BasicBlock* block : llvm::cast<llvm::PHINode>(instruction).blocks()) {
          sink_.Add(sink_.Of(block));
        }
        return;
      case Instruction::Switch:
        for (const auto& entry : llvm::cast<llvm::SwitchInst>(instruction).cases()) {
          sink_.Add(sink_.Of(entry.getCaseValue()));
        }
        return;
      case Instruction::Call:
      case Instruction::Invoke:
      case Instruction::CallBr:
        return AddCallFields(llvm::cast<llvm::CallBase>(instruction));
      case Instruction::ShuffleVector:
        return add_all(llvm::cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask());
      case Instruction::ExtractValue:
        return add_all(llvm::cast<llvm::ExtractValueInst>(instruction).getIndices());
      case Instruction::InsertValue:
        return add_all(llvm::cast<llvm::InsertValueInst>(instruction).getIndices());
      case Instruction::LandingPad:
        return sink_.Add(llvm::cast<llvm::LandingPadInst>(instruction).isCleanup());
      default:
        return;
    }
  }

  void AddCallFields(const llvm::CallBase& call) {
    const auto* plain = llvm::dyn_cast<llvm::CallInst>(&call);
    sink_.Add(sink_.Of(call.getFunctionType()), sink_.Of(call.getAttributes()),
              call.getCallingConv() << 8 | (plain != nullptr ? plain->getTailCallKind() : 0));
    for (const llvm::CallBase::BundleOpInfo& bundle : call.bundle_op_infos()) {
      sink_.Add(HashText(bundle.Tag->getKey()), bundle.Begin, bundle.End);
    }
  }

  void AddDebugRecord(const llvm::DbgRecord& record) {
    sink_.Add(kDebugRecord);
    AddMetadata(record.getDebugLoc().getAsMDNode());
    const auto* variable = llvm::dyn_cast<llvm::DbgVariableRecord>(&record);
    if (variable == nullptr) {
      return AddMetadata(llvm::cast<llvm::DbgLabelRecord>(record).getRawLabel());
    }
    sink_.Add(variable->getType());
    AddMetadata(variable->getRawLocation());
    AddMetadata(variable->getRawVariable());
    AddMetadata(variable->getRawExpression());
    if (!variable->isDbgAssign()) return;
    AddMetadata(variable->getRawAssignID());
    AddMetadata(variable->getRawAddress());
    AddMetadata(variable->getRawAddressExpression());
  }

  // Unwraps values, because a wrapper follows its value when that is replaced.
  void AddMetadata(const llvm::Metadata* metadata) {
    if (metadata == nullptr) {
      sink_.Add(0);
    } else if (const auto* wrapper = llvm::dyn_cast<llvm::ValueAsMetadata>(metadata)) {
      sink_.Add(kValue, sink_.Of(wrapper->getValue()));
    } else if (const auto* list = llvm::dyn_cast<llvm::DIArgList>(metadata)) {
      sink_.Add(kValueList, list->getArgs().size());
      for (const llvm::ValueAsMetadata* argument : list->getArgs()) AddMetadata(argument);
    } else {
      sink_.Add(sink_.Of(metadata));
    }
  }

  Sink& sink_;
  llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attachments_;
};

}  // namespace passgym::service
