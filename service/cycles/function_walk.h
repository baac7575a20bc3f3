// Follows one call through a function's blocks, splitting its weight where data decides. A loop
// is walked for its last iteration and for a few that stand for the rest.
#pragma once

#include <vector>

#include <llvm/IR/InstrTypes.h>

#include "service/cycles/control_slice.h"
#include "service/cycles/known_values.h"
#include "service/cycles/profile.h"
#include "service/cycles/trip_count.h"

namespace passgym::cycles {

// What all the walks of one function share.
struct WalkPlan {
  WalkPlan(llvm::Function& function, AddressSpace& addresses, unsigned vscale);

  llvm::Function& function;
  AddressSpace& addresses;
  unsigned vscale;
  ControlSlice slice;
  llvm::DenseMap<const llvm::Value*, llvm::Constant*> guesses;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> positions;
};

// The rest of the program, as a walk sees it.
class Callees {
 public:
  virtual ~Callees() = default;
  virtual void Called(llvm::Function& callee, const Constants& arguments, double count) = 0;
  virtual llvm::Constant* ResultOf(llvm::Function& callee, const Constants& arguments) = 0;
};

class FunctionWalk {
 public:
  FunctionWalk(const WalkPlan& plan, const Constants& arguments, Callees& callees);

  // Adds `count` calls to the profile. `budget` is about how many iterations of a nest are walked.
  void Record(double count, double budget, FunctionProfile& profile);
  // What the call returns, if that is known without going round its loops.
  llvm::Constant* Result();

 private:
  // The share of a pass that reaches a block, and the values of the phis that all of it agrees on.
  struct Arrival {
    llvm::BasicBlock* block = nullptr;  // Null stands for returning.
    double share = 0;
    Constants phis;
  };
  using Flow = std::vector<Arrival>;

  // A block has one arrival, or one for each value of its flag.
  void Merge(Flow& flow, Arrival arrival) const;
  Constants Incoming(const llvm::BasicBlock* from, const llvm::BasicBlock* to) const;
  llvm::Constant* Assume(const llvm::Value& value) const;
  void Step(llvm::Instruction& instruction, double count);
  void Visit(const Arrival& arrival, double count, Flow& flow);
  void VisitApart(const Flow& arrivals, double count, Flow& flow);

  // Goes through a region once, as `count` passes, and returns what leaves it or comes back to its
  // header. With a count of 0 it records nothing and skims inner loops.
  Flow Pass(const llvm::Loop* loop, const Constants& phis, double count, double budget);
  Trial Try(const llvm::Loop& loop, const Constants& phis);

  // These return the loop's exits, with shares that sum to 1.
  Flow WalkLoop(const llvm::Loop& loop, const Constants& start, double count, double budget);
  Flow SkimLoop(const llvm::Loop& loop);
  Flow ForceExits(const llvm::Loop& loop, double count);

  void RecordEdge(const llvm::BasicBlock* from, unsigned successor, double count);

  const WalkPlan& plan_;
  Callees& callees_;
  KnownValues values_;
  FunctionProfile* profile_ = nullptr;
};

}  // namespace passgym::cycles
