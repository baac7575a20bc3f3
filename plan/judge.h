// Compares a result with the reference. docs/contract.md has the clauses.
#pragma once

#include <string>
#include <vector>

#include "plan/traits.h"

namespace passgym::plan {

// How the plugin starts its complaint, by which the launcher knows it.
inline constexpr std::string_view kBreachLead = "the result would break the contract: ";

struct Breach {
  Trait trait;  // Which only one of the two has.

  std::string Message() const;
};

std::vector<Breach> Breaches(const Traits& reference, const Traits& result);

// The inline functions that the reference leaves out of line, as a shared copy or as an import.
std::vector<std::string> OutOfLine(const Traits& reference);

}  // namespace passgym::plan
