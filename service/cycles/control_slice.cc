#include "service/cycles/control_slice.h"

#include <algorithm>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>

#include "service/cycles/branch_odds.h"
#include "service/cycles/known_values.h"

namespace passgym::cycles {
namespace {

using ValueSet = llvm::SetVector<llvm::Value*>;

void PromoteVariables(llvm::Function& function) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses);
}

// A call that may reach a function of this module.
bool IsFollowed(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&value);
  return call != nullptr &&
         (call->isIndirectCall() || DefinedCallee(call->getCalledOperand()) != nullptr);
}

// Adds all that the values are computed from, within `loop` if there is one.
void AddInputs(ValueSet& values, const llvm::Loop* loop) {
  for (size_t i = 0; i < values.size(); ++i) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(values[i]);
    if (instruction == nullptr || (loop != nullptr && !loop->contains(instruction))) continue;
    if (llvm::isa<llvm::PHINode>(instruction) || IsFoldable(*instruction) ||
        IsFollowed(*instruction)) {
      values.insert_range(instruction->operand_values());
    }
  }
}

// Adds the operands that say where this instruction goes, or how much work it does.
void AddControls(llvm::Instruction& instruction, ValueSet& values) {
  if (llvm::Value* condition = ConditionOf(instruction)) {
    values.insert(condition);
  } else if (const auto* transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    values.insert(transfer->getLength());
  } else if (IsFollowed(instruction)) {
    values.insert_range(instruction.operand_values());
  }
}

std::vector<std::pair<llvm::Value*, llvm::Value*>> ExitTests(const llvm::Loop& loop) {
  std::vector<std::pair<llvm::Value*, llvm::Value*>> tests;
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  ValueSet inputs;
  for (llvm::BasicBlock* block : exiting) {
    AddControls(*block->getTerminator(), inputs);
    if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(block->getTerminator())) {
      for (const auto& one : choice->cases()) {
        tests.emplace_back(choice->getCondition(), one.getCaseValue());
      }
    }
  }
  AddInputs(inputs, &loop);
  for (llvm::Value* input : inputs) {
    if (!llvm::isa<llvm::ICmpInst>(input) && !IsLaneMask(*input)) continue;
    const auto* test = llvm::cast<llvm::User>(input);
    tests.emplace_back(test->getOperand(0), test->getOperand(1));
  }
  return tests;
}

std::optional<size_t> TestedPhi(const llvm::BasicBlock& block,
                                const std::vector<llvm::PHINode*>& phis) {
  const llvm::Value* tested = ConditionOf(*block.getTerminator());
  while (
      llvm::isa_and_nonnull<llvm::CmpInst, llvm::CastInst, llvm::FreezeInst, llvm::BinaryOperator>(
          tested)) {
    tested = llvm::cast<llvm::User>(tested)->getOperand(0);
  }
  const auto found = std::ranges::find(phis, tested);
  if (found == phis.end()) return std::nullopt;
  return found - phis.begin();
}

}  // namespace

llvm::Function* DefinedCallee(llvm::Value* callee) {
  if (callee == nullptr) return nullptr;
  auto* function = llvm::dyn_cast<llvm::Function>(callee->stripPointerCastsAndAliases());
  return function != nullptr && !function->isDeclarationForLinker() ? function : nullptr;
}

ControlSlice::ControlSlice(llvm::Function& function) {
  PromoteVariables(function);
  loops_.analyze(llvm::DominatorTree(function));

  ValueSet needed;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    AddControls(instruction, needed);
    if (llvm::isa<llvm::ReturnInst>(instruction) && !function.use_empty()) {
      needed.insert_range(instruction.operand_values());
    }
  }
  AddInputs(needed, nullptr);
  needed_.insert_range(needed);

  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    const llvm::Loop* loop = loops_.getLoopFor(block);
    regions_[loop].blocks.push_back(block);
    if (loops_.isLoopHeader(block)) regions_[loop->getParentLoop()].blocks.push_back(block);
    Block& sliced = blocks_[block];
    for (llvm::Instruction& instruction : *block) {
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
        if (IsNeeded(phi)) sliced.phis.push_back(phi);
      } else if (IsNeeded(&instruction) || IsFollowed(instruction) ||
                 llvm::isa<llvm::MemIntrinsic>(instruction)) {
        sliced.steps.push_back(&instruction);
      }
    }
    if (!loops_.isLoopHeader(block)) sliced.flag = TestedPhi(*block, sliced.phis);
  }

  const auto outer_first = loops_.getLoopsInPreorder();
  for (const llvm::Loop* loop : llvm::reverse(outer_first)) {
    Region& region = regions_[loop];
    region.exit_tests = ExitTests(*loop);
    region.varies = Varies(*loop);
    region.varying_depth += region.varies ? 1 : 0;
    int& outer_depth = regions_[loop->getParentLoop()].varying_depth;
    outer_depth = std::max(outer_depth, region.varying_depth);
  }
}

bool ControlSlice::Varies(const llvm::Loop& loop) const {
  ValueSet inputs;
  for (llvm::BasicBlock* block : loop.blocks()) {
    const bool is_own_exit = loops_.getLoopFor(block) == &loop && loop.isLoopExiting(block);
    for (llvm::Instruction& instruction : *block) {
      if (!is_own_exit || !llvm::isa<llvm::BranchInst>(instruction)) {
        AddControls(instruction, inputs);
      }
    }
  }
  AddInputs(inputs, &loop);
  return llvm::any_of(block(loop.getHeader()).phis,
                      [&](llvm::PHINode* phi) { return inputs.contains(phi); });
}

}  // namespace passgym::cycles
