// The table of decisions: everything that a search, a policy or an environment can choose, what it
// does to a pipeline, and when it is safe. The table only grows at its end, and plans and policies
// refer to its alternatives by name. The rows are in decision_table.cc.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/action.h"
#include "plan/goal.h"
#include "plan/site.h"

namespace passgym::plan {

// The slots between an opening's stages, where whole steps can run. Any other slot is inside the
// opening: "gvn" is ahead of every run of that pass, and "gvn.2" ahead of the second from the end.
inline constexpr const char* kStartSlot = "start";
inline constexpr const char* kBeforeInlinerSlot = "before-inliner";
inline constexpr const char* kBeforeVectorizerSlot = "before-vectorizer";
inline constexpr const char* kEndSlot = "end";
inline constexpr const char* kStageSlots[] = {kStartSlot, kBeforeInlinerSlot, kBeforeVectorizerSlot,
                                              kEndSlot};

inline constexpr std::string_view kOmissionLead = "without-";

// One thing that a choice does to the pipeline, for the functions of its site.
struct Effect {
  enum class Kind {
    kStep,            // Runs module passes in a slot between stages.
    kFunctionPasses,  // Runs function passes in any slot.
    kSetAttribute,    // The same, in one step with all others of its slot.
    kLoopPasses,      // Runs loop passes ahead of a loop pass of the opening.
    kOmit,            // Leaves out the pass that its slot is ahead of.
    kMark,            // Runs a module pass first of all, with the sites' names as its parameters.
    kAdvise,          // Gives the opening's first inliner this answer, "yes" or "no", at the call.
    kOption,          // Sets an LLVM option.
  };

  // Of module passes, which are function passes if they have the form "function(...)".
  static Effect Running(const std::string& passes, std::string slot);
  static Effect Omitting(std::string pass) { return {Kind::kOmit, "", std::move(pass)}; }

  Kind kind;
  std::string text;
  std::string slot;  // Unless the plan names another.
};

// One of a decision's choices.
struct Alternative {
  std::string name;  // No other in the table has it.
  std::vector<Effect> effects;

  // Its passes, if it can be one step of a list of actions.
  std::optional<std::string> AsStep() const;
};

// What sort of decision it is, and so at which sites it can be made.
enum class Form {
  kOpening,     // Its alternatives are lists of steps.
  kModulePass,  // A plan may run a pass any number of times,
  kFunctionPass,
  kOmission,        // and leave out any of the runs of one.
  kTransformation,  // Of the others, a site has at most one alternative.
  kLevel,
  kAttribute,
  kInlining,  // At a call, or at a function for all calls to it.
  kAdvice,    // At a call, as the inliner comes to it.
  kLoopShape,
  kPassOption,     // An LLVM option that passes on IR read.
  kBackEndOption,  // One that only the back end reads.
};

// The searches that try a decision.
enum class Goals { kSize, kSpeed, kBoth };

// Where a decision can change the code, as a set of bits.
enum class Targets : unsigned {
  kX86With64Bits = 1,
  kX86With32Bits = 2,
  kAArch64 = 4,
  kArm = 8,  // With 32 bits. A Cortex-M with the vector extension, MVE, is among the others.
  kRiscV = 16,
  kWasm = 32,
  kOthers = 64,
  kX86 = kX86With64Bits | kX86With32Bits,
  kAll = kX86 | kAArch64 | kArm | kRiscV | kWasm | kOthers,
};

// What keeps a decision within the contract, besides the judge. docs/contract.md explains each.
enum class Guard {
  kNone,              // It keeps the meaning of any valid IR, and can break no clause.
  kProtect,           // passgym-protect has settled whatever depends on inlining or on constants.
  kPrecondition,      // It passes over code of which its assumption is not proved.
  kKeepJumps,         // A call that may recur stays a jump.
  kUsualFunctions,    // It passes over naked and interrupt functions and other calling conventions.
  kKnownClobbers,     // It holds only for local callees whose use of registers LLVM can see.
  kNoPrescribedCode,  // It passes over functions with a prescribed entry, exit or section.
  kSameIdentity,      // It passes over functions that a program can tell apart.
  kSumsInOrder,       // It does not reorder a floating-point sum.
  kTestedAtEntry,     // Its facts are tested at run time, and no other thread can take part.
};

// From a triple's architecture.
Targets TargetOf(std::string_view triple);

struct Decision {
  std::string name;
  Form form;
  Goals goals;
  std::vector<Alternative> alternatives;
  Targets targets;
  Guard guard;
  std::string_view assumes;        // What has to be true for it to be safe.
  std::string_view contrary_flag;  // No search makes it against a flag that starts with this.
  bool needs_link = false;         // It does nothing unless the program is linked.

  bool ActsOn(Targets target) const {
    return (static_cast<unsigned>(targets) & static_cast<unsigned>(target)) != 0;
  }
  bool Serves(Goal goal) const {
    return goals != (goal == Goal::kSize ? Goals::kSpeed : Goals::kSize);
  }
  bool IsOption() const { return form >= Form::kPassOption; }
  bool IsExclusive() const { return form >= Form::kTransformation; }

  // Whether it makes one function's code depend on another's.
  bool TiesFunctions() const {
    return guard == Guard::kKnownClobbers || guard == Guard::kNoPrescribedCode ||
           (needs_link && form == Form::kModulePass);
  }

  // At the module, a decision for functions holds for all of them.
  bool Fits(Site::Kind site) const;
};

std::span<const Decision> Decisions();

// By an alternative's name, in any letter case. Null if there is none.
const Alternative* FindAlternative(std::string_view name);
const Decision* DecisionOf(std::string_view name);

// The row that sets this option, given as "-name" or "-name=value". Null if none.
const Decision* DecisionForOption(std::string_view option);

// The name of the alternative that is exactly these module passes, or else the passes.
std::string NameForPasses(const std::string& passes);

// The same, but of two alternatives with equal passes it gives the one that the action names.
std::string NameForAction(const Action& action);

}  // namespace passgym::plan
