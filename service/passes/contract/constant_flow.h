// Which numbers some sequence of passes might turn into constants: by inlining, by unrolling, by
// forwarding a store or by following a comparison. It errs towards yes.
#pragma once

#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace passgym::service {

class ConstantFlow {
 public:
  explicit ConstantFlow(const llvm::Module& module);

  bool MayBeConstant(const llvm::Value* value) const;

 private:
  // Memory that pointers may point to. Two that may be the same are joined, as in Steensgaard's
  // analysis.
  struct Region {
    int parent;
    int pointee = -1;  // Of the pointers that it holds.
    bool holds_constant = false;
  };

  void Visit(const llvm::Instruction& instruction);
  void VisitCall(const llvm::CallBase& call);
  void Assign(const llvm::Value* to, const llvm::Value* from);
  void Mark(const llvm::Value* value);
  void MarkRegion(int region);

  int NewRegion();
  int Find(int region);
  int RegionOf(const llvm::Value* pointer);
  int PointeeOf(int region);
  void Join(int a, int b);

  llvm::DenseSet<const llvm::Value*> constants_;
  llvm::DenseMap<const llvm::Value*, int> region_of_;
  std::vector<Region> regions_;
  std::vector<const llvm::Function*> pointer_targets_;
  llvm::DenseMap<const llvm::Function*, std::vector<const llvm::Value*>> results_;
  bool changed_ = false;
};

}  // namespace passgym::service
