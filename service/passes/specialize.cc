#include "service/passes/specialize.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "service/passes/contract/floats.h"
#include "service/passes/contract/private_copies.h"
#include "service/passes/parameters.h"
#include "service/passes/reach.h"

namespace passgym::service {
namespace {

using Facts = SpecializePass::Facts;

constexpr unsigned kMaxCopiedInstructions = 20'000;  // Of callees, for one version.
constexpr size_t kMaxRegions = 16;                   // The test compares every pair.

bool CanCopy(const llvm::Function& function) {
  const auto cannot_forward = [](const llvm::Argument& argument) {
    return argument.hasInAllocaAttr() || argument.hasPreallocatedAttr() ||
           argument.hasSwiftErrorAttr();
  };
  return !function.isDeclarationForLinker() && !function.isInterposable() && !function.isVarArg() &&
         !function.isPresplitCoroutine() && !function.hasOptNone() && HasUsualFrame(function) &&
         !SeesItsFrame(function) && llvm::none_of(function.args(), cannot_forward) &&
         llvm::none_of(function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken));
}

bool Fits(const llvm::Function& function, const Facts& facts) {
  const auto type_at = [&](unsigned position) {
    return position < function.arg_size() ? function.getArg(position)->getType()
                                          : llvm::Type::getVoidTy(function.getContext());
  };
  return llvm::all_of(facts.values,
                      [&](const auto& fact) {
                        const llvm::Type* type = type_at(fact.first);
                        return type->isIntegerTy() || (type->isPointerTy() && fact.second == 0);
                      }) &&
         llvm::all_of(facts.extents,
                      [&](const auto& fact) { return type_at(fact.first)->isPointerTy(); });
}

llvm::Constant* ConstantFor(const llvm::Argument& argument, int64_t value) {
  llvm::Type* type = argument.getType();
  if (type->isPointerTy()) return llvm::Constant::getNullValue(type);
  return llvm::ConstantInt::get(
      type, llvm::APInt(64, value, /*isSigned=*/true).sextOrTrunc(type->getIntegerBitWidth()));
}

// The version gets callees of its own. Constants then reach those that are not inlined, and the
// inliner finds as few callers as it did before.
llvm::Function* CopyWithCallees(llvm::Function& root, const std::string& suffix) {
  std::vector<llvm::Function*> copies = {PrivateCopy(root, suffix)};
  llvm::DenseMap<llvm::Function*, llvm::Function*> copy_of;
  unsigned copied = 0;
  for (size_t i = 0; i < copies.size(); ++i) {
    for (llvm::Instruction& instruction : llvm::instructions(*copies[i])) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      // The facts need not hold in a recursive call, so that goes through the test again.
      if (callee == nullptr || callee == &root || !CanCopy(*callee)) continue;
      // Clang's build is sure to call this one by name, so the linker may replace it.
      if (!callee->hasLocalLinkage() && call->isNoInline()) continue;
      if (!copy_of.contains(callee)) {
        if (copied + callee->getInstructionCount() > kMaxCopiedInstructions) continue;
        copied += callee->getInstructionCount();
        copy_of[callee] = copies.emplace_back(PrivateCopy(*callee, suffix));
      }
      call->setCalledFunction(copy_of[callee]);
    }
  }
  if (IsUnguarded(*root.getParent())) return copies.front();
  // The facts are constants that clang's build does not see.
  FloatGuard floats(*root.getParent());
  for (llvm::Function* copy : copies) {
    for (llvm::CallBase* call : CallsIn(*copy)) floats.Pin(*call);
  }
  return copies.front();
}

struct Region {
  llvm::Value* start;
  uint64_t bytes;
};

// All the memory that the function can reach from outside, or nothing if that is not known.
std::vector<Region> RegionsOf(llvm::Function& function, const Facts& facts,
                              const std::optional<Variables>& variables) {
  if (!variables) return {};
  std::vector<Region> regions;
  for (llvm::Argument& argument : function.args()) {
    const unsigned position = argument.getArgNo();
    if (facts.extents.contains(position)) {
      regions.push_back({&argument, facts.extents.at(position)});
    } else if (HoldsPointer(argument.getType()) && !facts.values.contains(position)) {
      return {};
    }
  }
  for (llvm::GlobalVariable* variable : *variables) {
    regions.push_back(
        {variable, function.getDataLayout().getTypeAllocSize(variable->getValueType())});
  }
  // With `restrict` on every buffer there is nothing to find out.
  const bool is_news = llvm::any_of(facts.extents, [&](const auto& fact) {
    return !function.getArg(fact.first)->hasNoAliasAttr();
  });
  return is_news && regions.size() > 1 && regions.size() <= kMaxRegions ? regions
                                                                        : std::vector<Region>();
}

llvm::Value* AreApart(llvm::IRBuilder<>& builder, const Region& a, const Region& b) {
  if (a.bytes == 0 || b.bytes == 0) return builder.getTrue();
  llvm::Type* address = builder.getIntPtrTy(builder.GetInsertBlock()->getDataLayout());
  llvm::Value* from = builder.CreatePtrToInt(a.start, address);
  llvm::Value* to = builder.CreatePtrToInt(b.start, address);
  // They overlap if the last byte of b lies less than a.bytes + b.bytes - 1 after the start of a.
  llvm::Value* distance =
      builder.CreateAdd(builder.CreateSub(to, from), llvm::ConstantInt::get(address, b.bytes - 1));
  return builder.CreateICmpUGE(distance, llvm::ConstantInt::get(address, a.bytes + b.bytes - 1));
}

struct Version {
  const Facts& facts;
  std::vector<Region> regions;
  llvm::Function* body;
};

void AssumeFacts(const Version& version) {
  version.body->removeFnAttr(llvm::Attribute::AlwaysInline);
  version.body->addFnAttr(llvm::Attribute::NoInline);  // Inlining would weaken noalias.
  for (const auto& [position, value] : version.facts.values) {
    llvm::Argument& argument = *version.body->getArg(position);
    argument.replaceAllUsesWith(ConstantFor(argument, value));
  }
  if (version.regions.empty()) return;
  for (const auto& [position, bytes] : version.facts.extents) {
    version.body->addParamAttr(position, llvm::Attribute::NoAlias);
  }
}

// Returns the end of a new block, which runs ahead of `before` if `condition` holds.
llvm::Instruction* Likely(llvm::Value* condition, llvm::Instruction* before) {
  return llvm::SplitBlockAndInsertIfThen(
      condition, before, /*Unreachable=*/false,
      llvm::MDBuilder(before->getContext()).createBranchWeights(3, 1));
}

void Dispatch(llvm::Function& function, const Version& version, llvm::Instruction* general) {
  llvm::IRBuilder<> builder(general);
  // An argument that the function does not use may be undefined, and a branch on it may not.
  llvm::Value* equal = builder.getTrue();
  for (const auto& [position, value] : version.facts.values) {
    llvm::Argument* argument = function.getArg(position);
    equal = builder.CreateAnd(builder.CreateICmpEQ(argument, ConstantFor(*argument, value)), equal);
  }
  llvm::Instruction* taken = Likely(builder.CreateFreeze(equal), general);
  builder.SetInsertPoint(taken);
  llvm::Value* apart = builder.getTrue();
  for (size_t i = 0; i < version.regions.size(); ++i) {
    if (!llvm::isa<llvm::Argument>(version.regions[i].start)) break;
    for (size_t j = i + 1; j < version.regions.size(); ++j) {
      apart = builder.CreateAnd(AreApart(builder, version.regions[i], version.regions[j]), apart);
    }
  }
  taken = Likely(builder.CreateFreeze(apart), taken);

  builder.SetInsertPoint(taken);
  if (llvm::DISubprogram* scope = function.getSubprogram()) {
    builder.SetCurrentDebugLocation(llvm::DILocation::get(function.getContext(), 0, 0, scope));
  }
  llvm::CallInst* call = builder.CreateCall(
      version.body, llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(function.args())));
  call->setCallingConv(function.getCallingConv());
  call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  if (call->getType()->isVoidTy()) {
    builder.CreateRetVoid();
  } else {
    builder.CreateRet(call);
  }
  taken->eraseFromParent();
}

}  // namespace

std::optional<SpecializePass> SpecializePass::Parse(llvm::StringRef parameters) {
  const auto [name, lists] = parameters.split('|');
  SpecializePass pass{.function_name = name.str()};
  for (const llvm::StringRef list : Pieces(lists, '|')) {
    Facts& facts = pass.versions.emplace_back();
    for (llvm::StringRef fact : Pieces(list, ';')) {
      unsigned position = 0;
      if (fact.consumeInteger(10, position)) return std::nullopt;
      if (fact == "=null") fact = "=0";
      const bool bad = fact.consume_front("=") ? fact.getAsInteger(10, facts.values[position])
                                               : !fact.consume_front(":") ||
                                                     fact.getAsInteger(10, facts.extents[position]);
      if (bad) return std::nullopt;
    }
  }
  return pass.versions.empty() ? std::nullopt : std::optional(pass);
}

llvm::PreservedAnalyses SpecializePass::run(llvm::Module& module,
                                            llvm::ModuleAnalysisManager& /*analyses*/) const {
  llvm::Function* function = module.getFunction(function_name);
  if (function == nullptr || !CanCopy(*function) || function->hasFnAttribute(kHasVersions)) {
    return llvm::PreservedAnalyses::all();
  }
  const std::optional<Variables> variables = VariablesInReach(*function);
  std::vector<Version> made;
  for (const Facts& facts : versions) {
    if (!Fits(*function, facts)) continue;
    std::vector<Region> regions = RegionsOf(*function, facts, variables);
    if (regions.empty() && facts.values.empty()) continue;
    const std::string suffix = ".case" + std::to_string(made.size());
    made.push_back({facts, std::move(regions), CopyWithCallees(*function, suffix)});
    AssumeFacts(made.back());
  }
  if (made.empty()) return llvm::PreservedAnalyses::all();

  // Only allocas in the entry block are promoted to registers, and the tests split that block.
  llvm::BasicBlock& entry = function->getEntryBlock();
  llvm::Instruction* general = &*entry.getFirstNonPHIOrDbgOrAlloca();
  for (llvm::Instruction& instruction :
       llvm::make_early_inc_range(llvm::make_range(general->getIterator(), entry.end()))) {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (slot != nullptr && slot->isStaticAlloca()) instruction.moveBefore(entry.begin());
  }
  for (const Version& version : made) Dispatch(*function, version, general);
  function->addFnAttr(kHasVersions);
  return llvm::PreservedAnalyses::none();
}

}  // namespace passgym::service
