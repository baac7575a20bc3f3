// Verifying only what changed, against verifying the whole module.

#include <gtest/gtest.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Verifier.h>

#include "service/compiler/change_verifier.h"
#include "tests/support/in_process.h"

namespace passgym::test {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using Undo = std::function<void()>;

// Edits a module at random, as a faulty pass might. About half of the edits leave it invalid.
class Vandal {
 public:
  Vandal(llvm::Module& module, Rng& rng) : rng_(rng) {
    for (llvm::GlobalValue& global : module.global_values()) values_.push_back(&global);
    for (llvm::Function& function : module) {
      for (llvm::Argument& argument : function.args()) values_.push_back(&argument);
      for (Instruction& instruction : llvm::instructions(function)) {
        instructions_.push_back(&instruction);
        values_.insert(values_.end(), instruction.value_op_begin(), instruction.value_op_end());
      }
    }
    std::erase_if(values_, [](const llvm::Value* value) {
      // A use of @llvm.global_ctors is a fault of that global, not of a function.
      return isa<llvm::BasicBlock, llvm::MetadataAsValue>(value) ||
             (isa<llvm::GlobalVariable>(value) && value->getName().starts_with("llvm."));
    });
  }

  // Empty if it found nothing to do.
  Undo Strike() {
    const size_t at = rng_.Below(instructions_.size());
    Instruction& victim = *instructions_[at];
    Instruction& near = *instructions_[(at + rng_.Below(12)) % instructions_.size()];
    switch (rng_.Below(9)) {
      case 0:
        return SetOperand(victim, rng_.Pick(values_));
      case 1:
        return SetOperand(victim, &near);
      case 2:
        return Move(victim, near);
      case 3:
        return Redirect(victim, near.getParent());
      case 4:
        return CopyAttachment(victim, *rng_.Pick(instructions_));
      case 5:
        return Duplicate(victim, near);
      case 6:
        return Retype(victim, near.getType());
      case 7:
        return Relink(*victim.getFunction());
      default:
        return AddAttribute(victim);
    }
  }

 private:
  Undo SetOperand(Instruction& victim, llvm::Value* value) {
    if (victim.getNumOperands() == 0 || value->getType()->isVoidTy()) return {};
    llvm::Use& use = victim.getOperandUse(rng_.Below(victim.getNumOperands()));
    llvm::Value* old = use.get();
    // LLVM's verifier takes these for granted.
    const auto* call = dyn_cast<llvm::CallBase>(&victim);
    if (isa<llvm::BasicBlock, llvm::MetadataAsValue>(old) || (call && call->isCallee(&use)))
      return {};
    use.set(value);
    return [&use, old] { use.set(old); };
  }

  static Undo Move(Instruction& victim, Instruction& target) {
    Instruction* next = victim.getNextNode();
    if (next == nullptr || &victim == &target || victim.hasDbgRecords()) return {};
    victim.moveBeforePreserving(*target.getParent(), target.getParent()->getFirstNonPHIIt());
    return [&victim, next] { victim.moveBeforePreserving(next->getIterator()); };
  }

  Undo Redirect(Instruction& victim, llvm::BasicBlock* target) {
    if (auto* phi = dyn_cast<llvm::PHINode>(&victim); phi && phi->getNumIncomingValues() > 0) {
      llvm::BasicBlock* old = phi->getIncomingBlock(0);
      phi->setIncomingBlock(0, target);
      return [phi, old] { phi->setIncomingBlock(0, old); };
    }
    Instruction* end = victim.getParent()->getTerminator();
    if (end->getNumSuccessors() == 0 || target->getParent() != end->getFunction()) return {};
    const unsigned edge = rng_.Below(end->getNumSuccessors());
    llvm::BasicBlock* old = end->getSuccessor(edge);
    end->setSuccessor(edge, target);
    return [end, edge, old] { end->setSuccessor(edge, old); };
  }

  Undo CopyAttachment(Instruction& victim, const Instruction& source) {
    llvm::SmallVector<std::pair<unsigned, llvm::MDNode*>> attachments;
    source.getAllMetadataOtherThanDebugLoc(attachments);
    if (attachments.empty()) return {};
    const auto [kind, node] = attachments[rng_.Below(attachments.size())];
    if (kind == llvm::LLVMContext::MD_DIAssignID) return {};
    llvm::MDNode* old = victim.getMetadata(kind);
    victim.setMetadata(kind, node);
    return [&victim, kind, old] { victim.setMetadata(kind, old); };
  }

  static Undo Duplicate(const Instruction& victim, Instruction& target) {
    if (target.hasDbgRecords() || victim.getFunction() != target.getFunction()) return {};
    Instruction* copy = victim.clone();
    copy->insertBefore(target.getIterator());
    return [copy] { copy->eraseFromParent(); };
  }

  static Undo Retype(Instruction& victim, llvm::Type* type) {
    if (!type->isSized() || !isa<llvm::LoadInst, llvm::CastInst, llvm::BinaryOperator>(victim)) {
      return {};
    }
    llvm::Type* old = victim.getType();
    victim.mutateType(type);
    return [&victim, old] { victim.mutateType(old); };
  }

  Undo Relink(llvm::Function& function) {
    using llvm::GlobalValue;
    const GlobalValue::LinkageTypes old = function.getLinkage();
    function.setLinkage(
        rng_.Pick(std::vector{GlobalValue::CommonLinkage, GlobalValue::WeakAnyLinkage,
                              GlobalValue::AvailableExternallyLinkage}));
    return [&function, old] { function.setLinkage(old); };
  }

  // To a call or to its callee.
  Undo AddAttribute(Instruction& victim) {
    using llvm::Attribute;
    auto* call = dyn_cast<llvm::CallBase>(&victim);
    if (call == nullptr) return {};
    const auto edit = [&](auto* holder) -> Undo {
      const llvm::AttributeList old = holder->getAttributes();
      holder->addParamAttr(0, rng_.Pick(std::vector{Attribute::NonNull, Attribute::ZExt,
                                                    Attribute::ImmArg, Attribute::SwiftError}));
      return [holder, old] { holder->setAttributes(old); };
    };
    llvm::Function* callee = call->getCalledFunction();
    return callee != nullptr && rng_.Chance(0.5) ? edit(callee) : edit(call);
  }

  Rng& rng_;
  std::vector<Instruction*> instructions_;
  std::vector<llvm::Value*> values_;
};

class VerifierTest : public testing::TestWithParam<Sample> {};

TEST_P(VerifierTest, ObjectsExactlyWhenLlvmsDoes) {
  const Session start = Open(GetParam().name, GetParam().flags);
  int broken = 0;
  for (int round = 0; round < Rounds(); ++round) {
    Rng rng(round);
    auto [module, runner] = InProcess(start);
    for (const std::string& step : RandomSteps(start, rng, round % 4 * 8))
      runner.Run(step, *module);
    Fingerprinter fingerprinter(*module);
    Vandal vandal(*module, rng);
    for (int i = 0; i < 150; ++i) {
      const Fingerprint before = fingerprinter.Take();
      const Undo undo = vandal.Strike();
      if (!undo) continue;
      const std::string ours = VerifyChange(*module, before, fingerprinter.Take(), false);
      std::string llvms;
      llvm::raw_string_ostream stream(llvms);
      broken += llvm::verifyModule(*module, &stream);
      ASSERT_EQ(ours.empty(), llvms.empty()) << ours << llvms;
      undo();
      if (llvm::verifyModule(*module)) break;  // Debug records do not always move back.
    }
  }
  EXPECT_GT(broken, 0);
}

INSTANTIATE_TEST_SUITE_P(, VerifierTest, testing::ValuesIn(Samples()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace passgym::test
