// What the contract asks about a module, as a set of facts that can be compared without LLVM.
#pragma once

#include <compare>
#include <set>
#include <string>

namespace passgym::plan {

// An entry is a function that code elsewhere can call. Its traits cover all that it calls in the
// module, so that they do not depend on inlining.
struct Trait {
  enum class Kind {
    // Of a symbol.
    kExport,        // A definition that cannot be discarded. The detail is its linkage.
    kSharedCopy,    // An inline function of which the linker keeps one copy for all files.
    kImport,        // A symbol, or a library, that has to come from elsewhere.
    kInlineImport,  // An import for which the source has an inline definition.
    kPreemptible,   // An export that the file itself reaches through the loader.
    kFunction,      // It is defined.
    kPlacedData,    // A variable with a section of its own, which is the detail.
    kMark,          // What the source says of a function, such as its section.
    kX87Code,       // A function whose floats have excess precision. The detail is its code's hash.
    // Of the functions of a cycle of calls that grows the stack, one to a line.
    kRecursion,
    // Of an entry.
    kEntry,
    kCheck,          // A hardening check. The detail ends in the size that it checks, or in `?`.
    kOwnAddress,     // It uses its own address.
    kJump,           // A callee that may recur, and that it reaches by jumps alone.
    kMissedJump,     // Such a callee, reached by calls that could be jumps but are not.
    kNearJump,       // Such a callee, after which only its result is worked on.
    kLeavesSection,  // Code outside its own section that it calls.
    kCallsHandler,   // An interrupt handler that it calls.
  };

  Kind kind;
  std::string symbol;
  std::string detail;
  // So that a call that clang leaves cannot hide one more: the paths of calls to a missed or near
  // jump, or the calls that grow the stack in a cycle of such calls. Otherwise 0.
  int count = 0;

  auto operator<=>(const Trait&) const = default;
};

using Traits = std::set<Trait>;

inline constexpr const char* kStackProtector = "stack-protector ?";
inline constexpr const char* kCxxLibrary = "the C++ library";

// The detail of a jump whose callee is not known.
inline constexpr const char* kThroughPointer = "a function pointer";

}  // namespace passgym::plan
