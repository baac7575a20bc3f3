#include "service/passes/contract/traits_of.h"

#include <format>
#include <map>

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/StackProtector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "service/passes/contract/back_end_calls.h"
#include "service/passes/contract/excess_precision.h"
#include "service/passes/contract/functions.h"
#include "service/passes/contract/helpers.h"
#include "service/passes/contract/near_jumps.h"
#include "service/passes/contract/object_sizes.h"
#include "service/passes/contract/preemption.h"
#include "service/passes/contract/tail_calls.h"

namespace passgym::service {
namespace {

using enum plan::Trait::Kind;
using llvm::Attribute;

std::string SymbolName(const llvm::GlobalValue& symbol) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
  return (function != nullptr ? SourceName(*function) : symbol.getName()).str();
}

// Adds the symbols that are used by what goes into the object file. The back end cannot lower a
// coroutine, so what is left of one counts too.
void AddImports(llvm::Module& module, plan::Traits& traits) {
  llvm::SetVector<const llvm::Constant*> used;
  const auto use_operands = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values()) {
      const auto* constant = llvm::dyn_cast_if_present<llvm::Constant>(operand);
      if (constant != nullptr && !llvm::isa<llvm::ConstantData>(constant)) used.insert(constant);
    }
  };
  for (const llvm::GlobalValue& symbol : module.global_values()) {
    if (symbol.isDeclarationForLinker()) continue;
    use_operands(symbol);
    const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
    if (function == nullptr) continue;
    for (const llvm::Instruction& instruction : instructions(*function)) {
      use_operands(instruction);
      AddLibrariesOfBackEnd(instruction, traits);
    }
  }
  for (size_t i = 0; i < used.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    const auto* symbol = llvm::dyn_cast<llvm::GlobalValue>(used[i]);
    if (symbol == nullptr) use_operands(*used[i]);
    if (symbol == nullptr || !symbol->isDeclarationForLinker() ||
        symbol->hasExternalWeakLinkage() ||
        (symbol->getName().starts_with("llvm.") && !symbol->getName().starts_with("llvm.coro."))) {
      continue;
    }
    const Library library = LibraryOf(*symbol);
    if (library == Library::kMath) traits.insert({kImport, kMathsLibrary});
    if (library == Library::kCxx) traits.insert({kImport, plan::kCxxLibrary});
    if (library != Library::kNone) continue;
    traits.insert({kImport, SymbolName(*symbol)});
    const auto* function = llvm::dyn_cast<llvm::Function>(symbol);
    if (function != nullptr && function->hasFnAttribute(Attribute::InlineHint))
      traits.insert({kInlineImport, SymbolName(*symbol)});
  }
}

void AddDefinitions(const llvm::Module& module, plan::Traits& traits) {
  for (const llvm::GlobalValue& symbol : module.global_values()) {
    if (symbol.isDeclarationForLinker() || symbol.hasAppendingLinkage()) continue;
    // A linker script may keep it for a reader that is not in the program.
    if (llvm::isa<llvm::GlobalVariable>(symbol) && symbol.hasSection() &&
        !symbol.hasPrivateLinkage())
      traits.insert({kPlacedData, SymbolName(symbol), symbol.getSection().str()});
    if (!symbol.isDiscardableIfUnused()) {
      traits.insert({kExport, SymbolName(symbol),
                     std::format("{} {}", static_cast<int>(symbol.getLinkage()),
                                 static_cast<int>(symbol.getVisibility()))});
    } else if (symbol.hasLinkOnceLinkage() && llvm::isa<llvm::Function>(symbol)) {
      traits.insert({kSharedCopy, SymbolName(symbol)});
    }
  }
}

void AddMarks(const llvm::Function& function, plan::Traits& traits) {
  const auto add = [&](const std::string& mark) {
    traits.insert({kMark, SymbolName(function), mark});
  };
  traits.insert({kFunction, SymbolName(function)});
  if (HasOwnSection(function)) add("section " + function.getSection().str());
  if (function.hasStackProtectorFnAttr()) add("stack protector");
  if (IsInterruptHandler(function)) add("interrupt attribute");
  for (const auto kind : {Attribute::Naked, Attribute::OptimizeNone, Attribute::NoInline}) {
    if (function.hasFnAttribute(kind))
      add(Attribute::getNameFromAttrKind(kind).str() + " attribute");
  }
  if (const llvm::MDNode* type = function.getMetadata(llvm::LLVMContext::MD_kcfi_type)) {
    add(std::format(
        "type {:x} for control-flow integrity",
        llvm::mdconst::extract<llvm::ConstantInt>(type->getOperand(0))->getZExtValue()));
  }
}

// The module's call graph, in which each call is as far up this list as it can be.
// After a near jump nothing has an effect, so inlining or another pass might make it a jump.
enum class Edge { kJump, kMissedJump, kNearJump, kCall };

// Numbers of paths of calls, by their worst edge.
using PathCounts = std::map<Edge, int>;

void Extend(const PathCounts& paths, Edge edge, PathCounts& longer) {
  constexpr int kMaxPaths = 1'000'000'000;
  for (const auto& [worst, count] : paths) {
    int& sum = longer[std::max(worst, edge)];
    sum = std::min(sum + count, kMaxPaths);
  }
}

class EntryTraits {
 public:
  explicit EntryTraits(llvm::Module& module) {
    for (llvm::Function& function : module) {
      if (function.isDeclarationForLinker()) continue;
      index_[&function] = nodes_.size();
      nodes_.push_back({.function = &function});
    }
    for (Node& node : nodes_) Describe(node);
  }

  void AddTo(plan::Traits& traits) const {
    // One cycle may have several kinds of call, and the reference may lack only the lighter ones.
    AddRecursions(Edge::kMissedJump, "a recursion by tail calls", traits);
    AddRecursions(Edge::kNearJump, "a recursion by calls that end their functions", traits);
    AddRecursions(Edge::kCall, "a recursion", traits);
    for (const Node& node : nodes_) {
      const llvm::Function& function = *node.function;
      if (function.hasLocalLinkage() && !function.hasAddressTaken() && !HasOwnSection(function))
        continue;
      const std::string name = SymbolName(function);
      const size_t entry = index_.at(&function);
      traits.insert({kEntry, name});
      const llvm::BitVector reached = Reach(entry, Edge::kCall);
      for (const size_t other : reached.set_bits()) {
        for (const auto& [kind, detail] : nodes_[other].facts) traits.insert({kind, name, detail});
        if (nodes_[other].addresses.contains(&function)) traits.insert({kOwnAddress, name});
      }
      AddJumps(entry, traits);
      if (HasOwnSection(function)) AddCallsOutOfSection(entry, traits);
    }
  }

 private:
  struct Node {
    llvm::Function* function;
    std::vector<std::pair<size_t, Edge>> callees;
    std::vector<std::pair<std::string, Edge>> exits;  // Calls that may recur through another file.
    std::set<std::pair<plan::Trait::Kind, std::string>> facts;
    llvm::SmallPtrSet<const llvm::Value*, 2> addresses;  // Of functions, used as data.
  };

  void Describe(Node& node) {
    if (llvm::SSPLayoutAnalysis::requiresStackProtector(node.function))
      node.facts.emplace(kCheck, plan::kStackProtector);
    for (const llvm::Instruction& instruction : instructions(*node.function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      for (const llvm::Use& operand : instruction.operands()) {
        if (llvm::isa<llvm::Function>(operand) && (call == nullptr || !call->isCallee(&operand)))
          node.addresses.insert(operand);
      }
      if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call)) continue;
      if (call->getOperandBundle(llvm::LLVMContext::OB_kcfi)) node.facts.emplace(kCheck, "kcfi ?");
      if (const std::string check = SizeCheckIn(*call); !check.empty())
        node.facts.emplace(kCheck, check);
      Edge edge = Edge::kCall;
      if (IsInTailPosition(*call)) {
        edge = BecomesJump(*call) ? Edge::kJump : Edge::kMissedJump;
      } else if (IsNearTailPosition(*call, /*inlines_helpers=*/false)) {
        edge = Edge::kNearJump;
      }
      const llvm::Function* callee = CalleeOf(*call);
      const std::string target = callee != nullptr ? SymbolName(*callee) : plan::kThroughPointer;
      if (edge != Edge::kCall && LeavesModule(*call)) node.exits.emplace_back(target, edge);
      if (!index_.contains(callee)) continue;
      node.callees.emplace_back(index_.at(callee), edge);
      if (IsInterruptHandler(*callee)) node.facts.emplace(kCallsHandler, SymbolName(*callee));
    }
  }

  // Over the edges that are no worse than `worst`.
  llvm::BitVector Reach(size_t start, Edge worst) const {
    llvm::BitVector reached(nodes_.size());
    reached.set(start);
    for (std::vector<size_t> open = {start}; !open.empty();) {
      const size_t node = open.back();
      open.pop_back();
      for (const auto& [callee, edge] : nodes_[node].callees) {
        if (edge > worst || reached.test(callee)) continue;
        reached.set(callee);
        open.push_back(callee);
      }
    }
    return reached;
  }

  void AddRecursions(Edge worst, const char* name, plan::Traits& traits) const {
    std::vector<llvm::BitVector> known(nodes_.size());
    const auto reach = [&](size_t node) -> const llvm::BitVector& {
      if (known[node].empty()) known[node] = Reach(node, worst);
      return known[node];
    };
    llvm::BitVector done(nodes_.size());
    for (size_t caller = 0; caller < nodes_.size(); ++caller) {
      const auto grows_stack = [&](const std::pair<size_t, Edge>& call) {
        return call.second != Edge::kJump && call.second <= worst && reach(call.first).test(caller);
      };
      if (done.test(caller) || llvm::none_of(nodes_[caller].callees, grows_stack)) continue;
      std::vector<std::string> cycle;
      int count = 0;
      for (const size_t member : reach(caller).set_bits()) {
        if (!reach(member).test(caller)) continue;
        done.set(member);
        count += static_cast<int>(llvm::count_if(nodes_[member].callees, grows_stack));
        // Passes name a copy after its original, with a dot and a suffix.
        cycle.push_back(SourceName(*nodes_[member].function).split('.').first.str());
      }
      // Inlining often changes the number of plain calls in a cycle.
      traits.insert({kRecursion, llvm::join(cycle, "\n"), name, worst == Edge::kCall ? 0 : count});
    }
  }

  // The nodes that calls at the ends of functions reach, in reverse post-order.
  std::vector<size_t> InOrderOfCalls(size_t entry) const {
    std::vector<size_t> order;
    llvm::BitVector seen(nodes_.size());
    seen.set(entry);
    for (std::vector<std::pair<size_t, size_t>> path = {{entry, 0}}; !path.empty();) {
      auto& [node, calls_done] = path.back();
      if (calls_done == nodes_[node].callees.size()) {
        order.push_back(node);
        path.pop_back();
        continue;
      }
      const auto [callee, edge] = nodes_[node].callees[calls_done++];
      if (edge == Edge::kCall || seen.test(callee)) continue;
      seen.set(callee);
      path.emplace_back(callee, 0);
    }
    std::ranges::reverse(order);
    return order;
  }

  // It counts paths, since inlining alone changes the number of calls but not of paths.
  void AddJumps(size_t entry, plan::Traits& traits) const {
    const std::string name = SymbolName(*nodes_[entry].function);
    const llvm::BitVector by_jumps = Reach(entry, Edge::kJump);
    std::map<size_t, PathCounts> to_node = {{entry, {{Edge::kJump, 1}}}};
    std::map<std::string, PathCounts> to_exit;
    for (const size_t node : InOrderOfCalls(entry)) {
      const PathCounts here = to_node[node];
      for (const auto& [callee, edge] : nodes_[node].callees) {
        if (edge != Edge::kCall) Extend(here, edge, to_node[callee]);
      }
      for (const auto& [callee, edge] : nodes_[node].exits) {
        Extend(here, edge, to_exit[callee]);
        if (edge == Edge::kJump && by_jumps.test(node)) traits.insert({kJump, name, callee});
      }
    }
    for (const auto& [callee, paths] : to_exit) {
      for (const auto& [worst, count] : paths) {
        if (worst != Edge::kJump)
          traits.insert({worst == Edge::kNearJump ? kNearJump : kMissedJump, name, callee, count});
      }
    }
  }

  void AddCallsOutOfSection(size_t entry, plan::Traits& traits) const {
    llvm::Function& function = *nodes_[entry].function;
    FunctionGroup inside;
    inside.insert(&function);
    for (size_t i = 0; i < inside.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      for (const llvm::CallBase* call : CallsIn(*inside[i])) {
        llvm::Function* callee = CalleeOf(*call);
        if (callee == nullptr || (callee->isIntrinsic() && !llvm::isa<llvm::MemIntrinsic>(call)))
          continue;
        if (callee->getSection() == function.getSection()) {
          inside.insert(callee);
        } else {
          traits.insert({kLeavesSection, SymbolName(function), SymbolName(*callee)});
        }
      }
    }
  }

  std::vector<Node> nodes_;
  llvm::DenseMap<const llvm::Function*, size_t> index_;
};

}  // namespace

plan::Traits TraitsOf(llvm::Module& module) {
  plan::Traits traits;
  AddImports(module, traits);
  traits.merge(HelpersOf(module));
  AddDefinitions(module, traits);
  for (const llvm::Function& function : module) {
    if (function.isDeclarationForLinker()) continue;
    if (!SourceName(function).empty()) AddMarks(function, traits);
    AddPreemptible(function, traits);
    AddX87Code(function, traits);
  }
  EntryTraits(module).AddTo(traits);
  return traits;
}

}  // namespace passgym::service
