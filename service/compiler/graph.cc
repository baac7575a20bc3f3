#include "service/compiler/graph.h"

#include <vector>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "service/api/vocabulary.h"
#include "service/compiler/tokens.h"

namespace passgym::service {
namespace {

class GraphBuilder {
 public:
  explicit GraphBuilder(const llvm::Module& module) : instructions_(module.getInstructionCount()) {
    Add(NodeKind::kInstruction, TokenOf("<external>"));
    for (const llvm::Function& function : module) {
      if (!function.isDeclaration()) AddNodes(function);
    }
    for (const llvm::Function& function : module) {
      if (function.isDeclaration()) continue;
      if (!function.hasLocalLinkage() || function.hasAddressTaken()) Call(0, function);
      for (const llvm::Instruction& instruction : instructions(function)) AddEdges(instruction);
    }
  }

  std::string Serialize() const {
    const auto count = static_cast<int32_t>(nodes_.size());
    std::string bytes(reinterpret_cast<const char*>(&count), sizeof count);
    bytes.reserve(sizeof count + nodes_.size() * sizeof(GraphNode) +
                  edges_.size() * sizeof(GraphEdge));
    bytes.append(reinterpret_cast<const char*>(nodes_.data()), nodes_.size() * sizeof(GraphNode));
    bytes.append(reinterpret_cast<const char*>(edges_.data()), edges_.size() * sizeof(GraphEdge));
    return bytes;
  }

 private:
  struct Ends {
    int32_t entry = 0;
    std::vector<int32_t> exits;
  };

  int32_t Add(NodeKind kind, int32_t token, int32_t function = -1, int32_t block = -1) {
    nodes_.push_back({static_cast<int32_t>(kind), token, function, block});
    return static_cast<int32_t>(nodes_.size() - 1);
  }

  void Link(int32_t from, int32_t to, Flow flow, unsigned position = 0) {
    edges_.push_back({from, to, static_cast<int32_t>(flow), static_cast<int32_t>(position)});
  }

  // The variable that an instruction defines is the node after it.
  void AddNodes(const llvm::Function& function) {
    const auto number = static_cast<int32_t>(ends_.size());
    for (const llvm::Argument& argument : function.args())
      values_[&argument] = Add(NodeKind::kVariable, TypeToken(*argument.getType()), number);
    Ends& ends = ends_[&function];
    ends.entry = static_cast<int32_t>(nodes_.size());
    for (const llvm::BasicBlock& block : function) {
      for (const llvm::Instruction& instruction : block) {
        const int32_t node = instructions_[&instruction] =
            Add(NodeKind::kInstruction, OpcodeToken(instruction), number, blocks_);
        if (!instruction.getType()->isVoidTy())
          Add(NodeKind::kVariable, TypeToken(*instruction.getType()), number, blocks_);
        if (llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(instruction)) ends.exits.push_back(node);
      }
      ++blocks_;
    }
  }

  // Empty for blocks, metadata and inline assembly.
  std::optional<int32_t> NodeOf(const llvm::Value& value) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value))
      return instructions_.lookup(instruction) + 1;
    if (!llvm::isa<llvm::Argument, llvm::Constant>(value)) return std::nullopt;
    const auto [known, is_new] = values_.try_emplace(&value);
    if (is_new) known->second = Add(NodeKind::kConstant, TypeToken(*value.getType()));
    return known->second;
  }

  void Call(int32_t site, const llvm::Function& callee) {
    const auto [known, is_new] = ends_.try_emplace(&callee);
    Ends& ends = known->second;
    if (is_new) ends.exits = {ends.entry = Add(NodeKind::kInstruction, TokenOf("<declared>"))};
    Link(site, ends.entry, Flow::kCall);
    for (const int32_t exit : ends.exits) Link(exit, site, Flow::kCall);
  }

  void AddEdges(const llvm::Instruction& instruction) {
    const int32_t node = instructions_.lookup(&instruction);
    const bool has_result = !instruction.getType()->isVoidTy();
    if (has_result) Link(node, node + 1, Flow::kData);
    if (!instruction.isTerminator()) Link(node, node + (has_result ? 2 : 1), Flow::kControl);
    for (unsigned i = 0; instruction.isTerminator() && i < instruction.getNumSuccessors(); ++i)
      Link(node, instructions_.lookup(&instruction.getSuccessor(i)->front()), Flow::kControl, i);
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    for (const llvm::Use& operand : instruction.operands()) {
      if (call != nullptr && call->isCallee(&operand) && llvm::isa<llvm::Function>(operand)) {
        Call(node, llvm::cast<llvm::Function>(*operand));
      } else if (const std::optional<int32_t> source = NodeOf(*operand)) {
        Link(*source, node, Flow::kData, operand.getOperandNo());
      }
    }
  }

  std::vector<GraphNode> nodes_;
  std::vector<GraphEdge> edges_;
  llvm::DenseMap<const llvm::Instruction*, int32_t> instructions_;
  llvm::DenseMap<const llvm::Value*, int32_t> values_;
  llvm::DenseMap<const llvm::Function*, Ends> ends_;
  int32_t blocks_ = 0;
};

}  // namespace

std::string SerializedGraph(const llvm::Module& module) { return GraphBuilder(module).Serialize(); }

}  // namespace passgym::service
