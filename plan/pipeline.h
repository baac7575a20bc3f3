// A sequence of steps in `opt -passes` syntax: the unit of replay, caching and export.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace passgym::plan {

struct Pipeline {
  // Each is a list of module passes, such as "function(sroa),globaldce".
  std::vector<std::string> steps;

  // For one run of `opt`. Every step starts with no cached analyses, there as in a session.
  std::string Text() const;

  // The LLVM options that the steps ask for, such as "-enable-ipra". Wherever one stands, it holds
  // for all the passes and the back end. Of two with one name, the later holds.
  std::vector<std::string> Options() const;

  // Whether the back end needs our plugin, to add a pass or to skip some. The closing guard
  // may ask for a skip too.
  bool NeedsPluginInBackEnd() const;

  // With each step as plan::SafePasses leaves it.
  Pipeline Safe(std::vector<std::string>* notes = nullptr) const;
};

// The pass that asks for an option such as "-unroll-count=4". Throws InputError.
std::string OptionPass(std::string_view option);

// The passes, without those that ask for an option that `is_unwanted`.
std::string WithoutOptions(std::string passes,
                           const std::function<bool(const std::string&)>& is_unwanted);

// Settled, and with what it takes for none of them to change a program's results.
std::vector<std::string> WithGuardOptions(std::vector<std::string> options);

// A quick test, which may also be true of a step that asks for none.
bool MayAskForOptions(std::string_view step);

bool HasOnlyFunctionPasses(std::string_view step);

// Splits at white space between passes, but not after or before a comma: "a, b c" gives "a,b" and
// "c".
std::vector<std::string> SplitSteps(std::string_view text);

// The elements of a pass list: "a,b(c,d)" gives "a" and "b(c,d)".
std::vector<std::string> SplitPasses(std::string_view text);

// One step of Pipeline::Safe. Throws InputError if it could write a file.
std::string SafeStep(std::string_view step, std::vector<std::string>* notes);

}  // namespace passgym::plan
