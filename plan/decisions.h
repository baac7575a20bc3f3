// The table of decisions: everything that a default search, policy or environment can choose, and
// when it is safe. The table only grows at its end, and others refer to rows by name.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace passgym::plan {

enum class Site { kModule, kFunction, kCall, kLoop };

// How a choice is written into a pipeline.
enum class Form {
  kOpening,        // Names of the baseline's stages, with spaces between them.
  kAction,         // The name of a built-in action.
  kOmission,       // The name of a pass of the baseline that is left out.
  kAttribute,      // The parameter of passgym-attribute.
  kInlining,       // `always` or `never`, for the calls to one function.
  kPassOption,     // LLVM options, with spaces between them, that passes on IR read.
  kBackEndOption,  // The same, for those that only the back end reads.
};

// Where a decision can change the code, as a set of bits.
enum class Targets : unsigned {
  kX86With64Bits = 1,
  kX86With32Bits = 2,
  kAArch64 = 4,
  kArm = 8,  // With 32 bits. A Cortex-M with the vector extension, MVE, is among the others.
  kRiscV = 16,
  kOthers = 32,
  kX86 = kX86With64Bits | kX86With32Bits,
  kAll = kX86 | kAArch64 | kArm | kRiscV | kOthers,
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

struct Decision {
  std::string_view name;
  Site site;
  Form form;
  std::vector<std::string_view> choices;  // At most one is made at a site.
  Targets targets;
  Guard guard;
  std::string_view assumes;  // What has to be true for it to be safe.

  bool ActsOn(Targets target) const {
    return (static_cast<unsigned>(targets) & static_cast<unsigned>(target)) != 0;
  }
};

std::span<const Decision> Decisions();

// The row with a choice that sets this option, given as "-name" or "-name=value". Null if none.
const Decision* DecisionForOption(std::string_view option);

}  // namespace passgym::plan
