#include "service/passes/outliner/ir_outliner.h"

#include <map>
#include <queue>

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "service/passes/contract/back_end.h"
#include "service/passes/contract/functions.h"
#include "service/passes/contract/tail_calls.h"
#include "service/passes/outliner/expression_order.h"
#include "service/passes/outliner/ir_costs.h"

namespace passgym::service {
namespace {

using llvm::Instruction;
using Values = llvm::SmallSetVector<llvm::Value*, 8>;

// A later round shares runs that hold the calls which an earlier one made.
constexpr int kIrRounds = 2;
constexpr size_t kLongestRun = 48;
constexpr int kArgumentBytes = 2;
// An address in the frame has to be worked out, where an access would have had it as its offset.
constexpr int kFrameAddressBytes = 3;

// Functions share code only if they agree on these.
constexpr const char* kSharedAttributes[] = {"target-cpu",
                                             "target-features",
                                             "no-builtins",
                                             "use-soft-float",
                                             "frame-pointer",
                                             "sign-return-address",
                                             "branch-target-enforcement"};

// A stack protector's strength depends on which addresses are passed on.
bool HasProtectedVariables(const llvm::Function& function) {
  return function.hasStackProtectorFnAttr() &&
         llvm::any_of(instructions(function), llvm::IsaPred<llvm::AllocaInst>);
}

// A call in an exception handler would need a funclet bundle. In a new function, which is marked
// for size, Thumb's back end would call helpers for more instructions.
bool MayShareCode(const llvm::Function& function) {
  return !function.isDeclarationForLinker() && SuitsOutliner(function) &&
         !function.hasFnAttribute("nooutline") && !function.hasPersonalityFn() &&
         !function.hasFnAttribute(llvm::Attribute::StrictFP) && !function.nullPointerIsDefined() &&
         !HasProtectedVariables(function) &&
         (function.hasMinSize() || function.getParent()->getTargetTriple().isWasm());
}

bool IsPlainCall(const llvm::CallInst& call) {
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call))
    return (llvm::isa<llvm::MemIntrinsic>(call) && call.getCaller()->hasMinSize()) ||
           llvm::isTriviallyVectorizable(intrinsic->getIntrinsicID());
  return !call.isInlineAsm() && !call.getFunctionType()->isVarArg() && !call.cannotMerge() &&
         !call.cannotDuplicate() && !call.isConvergent() && !call.hasByValArgument() &&
         !call.isMustTailCall() && !IsInTailPosition(call);
}

bool MayOutline(const Instruction& instruction) {
  // Elsewhere a back end may fuse operations on floats, or work them out on another unit.
  const bool takes_floats = instruction.getModule()->getTargetTriple().isWasm();
  const auto is_scalar = [&](const llvm::Value* value) {
    const llvm::Type* type = value->getType();
    if (type->isPointerTy()) return type->getPointerAddressSpace() == 0 && !value->isSwiftError();
    if (type->isFloatTy() || type->isDoubleTy()) return takes_floats;
    return type->isVoidTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
  };
  if (!is_scalar(&instruction) || !llvm::all_of(instruction.operand_values(), is_scalar))
    return false;
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
    return !call->hasOperandBundles() && IsPlainCall(*call);
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
                   llvm::SelectInst, llvm::FreezeInst, llvm::GetElementPtrInst, llvm::LoadInst,
                   llvm::StoreInst>(instruction) &&
         !instruction.isAtomic();
}

// The clone keeps only what also holds of the other.
void KeepCommonFacts(Instruction& clone, const Instruction& other) {
  clone.andIRFlags(&other);
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(clone)) {
    llvm::setLoadStoreAlignment(
        &clone, std::min(llvm::getLoadStoreAlignment(&clone), llvm::getLoadStoreAlignment(&other)));
  }
}

// Functions that can reach each other by direct calls have one number, from 1.
llvm::DenseMap<const llvm::Function*, int> CyclesOf(llvm::Module& module) {
  llvm::CallGraph graph(module);
  llvm::DenseMap<const llvm::Function*, int> cycles;
  int number = 0;
  for (auto cycle = llvm::scc_begin(&graph); !cycle.isAtEnd(); ++cycle) {
    ++number;
    for (const llvm::CallGraphNode* node : *cycle) cycles[node->getFunction()] = number;
  }
  return cycles;
}

class IrRound {
 public:
  IrRound(llvm::ArrayRef<llvm::Function*> functions, const IrCosts& costs)
      : costs_(costs), cycles_(CyclesOf(*functions.front()->getParent())) {
    for (llvm::Function* function : functions) {
      for (Instruction& each : instructions(*function)) {
        places_[&each] = steps_.size();
        steps_.push_back({&each, MayOutline(each) && !Recurs(each) ? ShapeOf(each) : nullptr,
                          costs.bytes_of(each)});
      }
    }
    for (Step& step : steps_) {
      for (const llvm::User* user : step.instruction->users()) {
        const auto* use = llvm::cast<Instruction>(user);
        const bool is_later =
            use->getParent() == step.instruction->getParent() && !llvm::isa<llvm::PHINode>(use);
        step.last_use = std::max(step.last_use, is_later ? places_.at(use) : steps_.size());
      }
    }
  }

  // Returns the new functions.
  std::vector<llvm::Function*> Run() {
    std::vector<Sequence> all;
    all.reserve(steps_.size());
    for (size_t start = 0; start < steps_.size(); ++start) all.push_back({start});
    Extend(std::move(all), 0);
    std::priority_queue<std::pair<int, size_t>> queue;
    for (size_t i = 0; i < repeats_.size(); ++i) queue.emplace(Saving(repeats_[i]), i);
    std::vector<llvm::Function*> outlined;
    while (!queue.empty()) {
      const auto [earlier, i] = queue.top();
      queue.pop();
      const int saving = Saving(repeats_[i]);
      if (saving == earlier) {
        outlined.push_back(Outline(repeats_[i]));
      } else if (saving > 0) {
        queue.emplace(saving, i);
      }
    }
    return outlined;
  }

 private:
  struct Step {
    Instruction* instruction;
    const Instruction* shape;  // The first that does the same. Null if it has to stay.
    int bytes;
    size_t last_use = 0;  // Its place.
    bool is_taken = false;
  };

  struct Sequence {
    size_t start;
    Values inputs;
    int bytes = 0;  // Of its code, which reads each input from a local.
  };

  struct Site {
    size_t start;
    int saving;
  };

  struct Repeat {
    size_t length;
    std::optional<size_t> result;  // Its place in the run.
    int bytes;
    std::vector<Site> sites;
  };

  // Such a call stays, or each level of a recursion would gain a frame.
  bool Recurs(const Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call)) return false;
    const auto [known, is_new] = recurs_.try_emplace({call->getCaller(), CalleeOf(*call)});
    if (is_new) {
      const llvm::Function* callee = CalleeOf(*call);
      known->second = MayRecur(*call) || (cycles_.contains(callee) &&
                                          cycles_.at(callee) == cycles_.lookup(call->getCaller()));
    }
    return known->second;
  }

  const Instruction* ShapeOf(const Instruction& instruction) {
    auto& shapes = shapes_[{instruction.getOpcode(), instruction.getType()}];
    for (const Instruction* shape : shapes) {
      if (shape->isSameOperationAs(&instruction, Instruction::CompareIgnoringAlignment))
        return shape;
    }
    return shapes.emplace_back(&instruction);
  }

  // Runs that were the same stay so if this gives them the same key.
  using Key = llvm::SmallVector<std::pair<const llvm::Value*, ptrdiff_t>, 4>;
  Key AddStep(Sequence& run, size_t place) const {
    const Step& step = steps_[place];
    Key key = {{step.shape, 0}};
    run.bytes += step.bytes;
    for (llvm::Value* operand : step.instruction->operand_values()) {
      if (llvm::isa<llvm::Constant>(operand)) {
        key.emplace_back(operand, 0);
        continue;
      }
      const auto source = places_.find(operand);
      if (source != places_.end() && source->second >= run.start && source->second < place) {
        key.emplace_back(nullptr, -static_cast<ptrdiff_t>(place - source->second));
        if (!operand->hasOneUse() && steps_[source->second].last_use < steps_.size())
          run.bytes += costs_.local;
        continue;
      }
      run.inputs.insert(operand);
      key.emplace_back(nullptr, llvm::find(run.inputs, operand) - run.inputs.begin());
      run.bytes += costs_.local;
    }
    return key;
  }

  // These runs are the same so far.
  void Extend(std::vector<Sequence> runs, size_t length) {
    if (length == kLongestRun) return;
    std::map<Key, size_t> indices;
    std::vector<std::vector<Sequence>> groups;  // In an order that no address decides.
    for (Sequence& run : runs) {
      if (steps_[run.start + length].shape == nullptr) continue;
      const Key key = AddStep(run, run.start + length);
      if (run.inputs.size() > costs_.most_inputs) continue;
      const auto [entry, is_new] = indices.try_emplace(key, groups.size());
      if (is_new) groups.emplace_back();
      groups[entry->second].push_back(std::move(run));
    }
    for (std::vector<Sequence>& group : groups) {
      if (group.size() < 2) continue;
      NoteRepeats(group, length + 1);
      Extend(std::move(group), length + 1);
    }
  }

  void NoteRepeats(llvm::ArrayRef<Sequence> runs, size_t length) {
    std::map<std::optional<size_t>, Repeat> by_result;
    for (const Sequence& run : runs) {
      llvm::SmallVector<size_t> results;
      for (size_t i = 0; i < length; ++i) {
        if (steps_[run.start + i].last_use >= run.start + length) results.push_back(i);
      }
      const int saving =
          run.bytes - costs_.call - (kArgumentBytes * static_cast<int>(run.inputs.size())) -
          (kFrameAddressBytes *
           static_cast<int>(llvm::count_if(run.inputs, llvm::IsaPred<llvm::AllocaInst>)));
      if (results.size() > 1 || saving <= 0) continue;
      const auto result = results.empty() ? std::nullopt : std::optional(results.front());
      // Its user would have had the offset for nothing.
      if (result && llvm::isa<llvm::GetElementPtrInst>(steps_[run.start + *result].instruction) &&
          steps_[run.start + *result].bytes < 2)
        continue;
      by_result.try_emplace(result, length, result, run.bytes)
          .first->second.sites.push_back({run.start, saving});
    }
    for (auto& [result, repeat] : by_result) {
      if (Saving(repeat) > 0) repeats_.push_back(std::move(repeat));
    }
  }

  std::vector<Site> FreeSites(const Repeat& repeat) const {
    std::vector<Site> sites;
    for (const Site& site : repeat.sites) {
      if ((sites.empty() || site.start >= sites.back().start + repeat.length) &&
          llvm::none_of(llvm::ArrayRef(steps_).slice(site.start, repeat.length),
                        std::mem_fn(&Step::is_taken)))
        sites.push_back(site);
    }
    return sites;
  }

  int Saving(const Repeat& repeat) const {
    int saving = -repeat.bytes - costs_.function;
    for (const Site& site : FreeSites(repeat)) saving += site.saving;
    return saving;
  }

  // As they are now. An earlier call may have taken the place of some.
  Values InputsOf(llvm::ArrayRef<Step> run) const {
    Values inputs;
    for (const Step& step : run) {
      for (llvm::Value* operand : step.instruction->operand_values()) {
        if (!llvm::isa<llvm::Constant>(operand) &&
            !llvm::is_contained(llvm::map_range(run, std::mem_fn(&Step::instruction)), operand))
          inputs.insert(operand);
      }
    }
    return inputs;
  }

  static llvm::Function* Declare(const Values& inputs, llvm::Type* result, llvm::Function& user) {
    const auto types = llvm::map_to_vector(inputs, std::mem_fn(&llvm::Value::getType));
    llvm::Function* function =
        llvm::Function::Create(llvm::FunctionType::get(result, types, /*isVarArg=*/false),
                               llvm::GlobalValue::InternalLinkage, "outlined.ir", user.getParent());
    function->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    for (const auto kind :
         {llvm::Attribute::MinSize, llvm::Attribute::OptimizeForSize, llvm::Attribute::NoInline})
      function->addFnAttr(kind);
    for (const char* name : kSharedAttributes) {
      if (user.hasFnAttribute(name)) function->addFnAttr(user.getFnAttribute(name));
    }
    const auto is_narrow = [](const llvm::Type* type) {
      return type->isIntegerTy() && type->getIntegerBitWidth() < 32;
    };
    if (is_narrow(result)) function->addRetAttr(llvm::Attribute::ZExt);
    return function;
  }

  llvm::Function* Outline(const Repeat& repeat) {
    const std::vector<Site> sites = FreeSites(repeat);
    const auto run_at = [&](const Site& site) {
      return llvm::MutableArrayRef(steps_).slice(site.start, repeat.length);
    };
    const llvm::ArrayRef<Step> model = run_at(sites.front());
    llvm::Function& user = *model.front().instruction->getFunction();
    llvm::IRBuilder<> builder(user.getContext());
    const Values inputs = InputsOf(model);
    llvm::Value* result = repeat.result ? model[*repeat.result].instruction : nullptr;
    llvm::Function* function =
        Declare(inputs, result != nullptr ? result->getType() : builder.getVoidTy(), user);
    llvm::DenseMap<llvm::Value*, llvm::Value*> copies;
    for (auto [input, argument] : llvm::zip(inputs, function->args())) copies[input] = &argument;
    builder.SetInsertPoint(llvm::BasicBlock::Create(user.getContext(), "", function));
    for (const auto& [place, step] : llvm::enumerate(model)) {
      Instruction* clone = builder.Insert(step.instruction->clone());
      clone->setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);  // LLVM keeps an index of it.
      clone->eraseMetadataIf([](unsigned /*kind*/, const llvm::MDNode* /*node*/) { return true; });
      clone->setDebugLoc({});
      for (llvm::Use& operand : clone->operands()) {
        if (llvm::Value* copy = copies.lookup(operand)) operand.set(copy);
      }
      for (const Site& site : sites) KeepCommonFacts(*clone, *run_at(site)[place].instruction);
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(clone))
        call->setTailCallKind(llvm::CallInst::TCK_NoTail);
      copies[step.instruction] = clone;
    }
    builder.CreateRet(copies.lookup(result));
    if (llvm::none_of(instructions(*function), [](auto& each) { return each.mayThrow(); }))
      function->setDoesNotThrow();
    for (const Site& site : sites) Replace(run_at(site), repeat.result, *function);
    return function;
  }

  void Replace(llvm::MutableArrayRef<Step> run, std::optional<size_t> result,
               llvm::Function& function) const {
    llvm::IRBuilder<> builder(run.back().instruction);
    llvm::CallInst* call = builder.CreateCall(&function, InputsOf(run).getArrayRef());
    call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
    const llvm::Function& user = *call->getCaller();
    if (user.hasUWTable()) function.setUWTableKind(user.getUWTableKind());
    if (user.hasFnAttribute(llvm::Attribute::NoImplicitFloat))
      function.addFnAttr(llvm::Attribute::NoImplicitFloat);
    if (result) run[*result].instruction->replaceAllUsesWith(call);
    for (Step& step : llvm::reverse(run)) {
      step.instruction->eraseFromParent();
      step.is_taken = true;
    }
  }

  const IrCosts& costs_;
  llvm::DenseMap<const llvm::Function*, int> cycles_;
  std::vector<Step> steps_;
  llvm::DenseMap<const llvm::Value*, size_t> places_;
  llvm::DenseMap<std::pair<unsigned, llvm::Type*>, std::vector<const Instruction*>> shapes_;
  llvm::DenseMap<std::pair<const llvm::Function*, const llvm::Function*>, bool> recurs_;
  std::vector<Repeat> repeats_;
};

// Returns the new functions.
std::vector<llvm::Function*> OutlineAmong(llvm::ArrayRef<llvm::Function*> functions,
                                          const IrCosts& costs) {
  std::map<std::string, std::vector<llvm::Function*>> alike;
  for (llvm::Function* function : functions) {
    // Without an entry, a block may use its own later values.
    llvm::removeUnreachableBlocks(*function);
    std::string key;
    for (const char* name : kSharedAttributes) key += function->getFnAttribute(name).getAsString();
    alike[key].push_back(function);
  }
  std::vector<llvm::Function*> outlined;
  for (auto& [key, group] : alike) {
    for (int round = 0; round < kIrRounds; ++round) {
      for (llvm::Function* function : group) llvm::for_each(*function, SortByExpression);
      for (llvm::Function* function : IrRound(group, costs).Run()) {
        group.push_back(function);
        outlined.push_back(function);
      }
    }
  }
  return outlined;
}

}  // namespace

void OutlineIr(llvm::Module& module) {
  const IrCosts* costs = IrCosts::For(module.getTargetTriple());
  if (costs == nullptr) return;
  // Sorting may cost a function bytes, so a copy shows which functions have anything to gain.
  llvm::ValueToValueMapTy copies;
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module, copies);
  const auto copy_of = [&](llvm::Function* each) {
    return llvm::cast<llvm::Function>(copies[each]);
  };
  std::vector<llvm::Function*> functions;
  for (llvm::Function& function : module) {
    if (MayShareCode(function)) functions.push_back(&function);
  }
  FunctionGroup gaining;
  for (llvm::Function* outlined : OutlineAmong(llvm::map_to_vector(functions, copy_of), *costs)) {
    for (llvm::CallBase* call : CallsTo(*outlined)) gaining.insert(call->getCaller());
  }
  std::erase_if(functions, [&](llvm::Function* each) { return !gaining.contains(copy_of(each)); });
  OutlineAmong(functions, *costs);
}

}  // namespace passgym::service
