// The kinds of change that the per-function search makes, and how promising each is.
#pragma once

#include <string>
#include <vector>

#include "search/evaluator.h"

namespace passgym {

struct Idea {
  enum class Kind {
    kAppend,     // Run `passes` last.
    kAttribute,  // The same, but never twice.
    kInsert,     // Run them anywhere.
    kOmitEvery,  // Never run the pass of this name.
    kOmitOne,    // Leave out one of its runs.
  };

  Kind kind;
  double promise;  // Roughly in proportion to what a try saved on validation code.
  std::string passes;

  bool IsLast() const { return kind <= Kind::kAttribute; }
};

inline constexpr const char* kFramePointer = "passgym-attribute<frame-pointer>";

// Unless the actions include the default set, the search keeps to them and to the baseline.
bool MayGoBeyondActions(const Evaluator& evaluator);
bool MayKeepFramePointer(const Evaluator& evaluator);

// Whether the pass sets an attribute that the objective cannot see, or that the user's flags
// oppose.
bool IsVetoed(std::string_view pass, const Problem& problem);

// Where to start from. Code that forces much inlining is far smaller without the inliner.
std::vector<Candidate> Openings(const Evaluator& evaluator);

std::vector<Idea> FunctionIdeas(const Evaluator& evaluator);

// The actions that cannot be tried function by function.
Candidate ModuleActions(const Evaluator& evaluator);

}  // namespace passgym
