#include "driver/project/gate.h"

#include "service/support/errors.h"

namespace passgym {

std::map<size_t, std::string> Gate(std::vector<Choice>& choices, const Attempt& attempt) {
  std::vector<size_t> suspects;
  for (size_t i = 0; i < choices.size(); ++i) {
    if (!choices[i].IsBaseline()) suspects.push_back(i);
  }
  const auto with_first = [&](size_t count) {
    std::vector<Choice> some(choices.size());
    for (const size_t place : std::span(suspects).first(count)) some[place] = choices[place];
    return attempt(some);
  };

  std::map<size_t, std::string> culprits;
  size_t good = 0;  // So many pass together.
  while (std::optional<std::string> failure = with_first(suspects.size())) {
    if (suspects.empty()) throw InputError("with the baseline, which passed at first, " + *failure);
    if (good == suspects.size()) good = 0;  // They passed before, so the check cannot be relied on.
    for (size_t bad = suspects.size(); bad - good > 1;) {
      const size_t middle = (good + bad) / 2;
      std::optional<std::string> found = with_first(middle);
      (found ? bad : good) = middle;
      if (found) failure = std::move(found);
    }
    culprits[suspects[good]] = *failure;
    choices[suspects[good]] = {};
    suspects.erase(suspects.begin() + static_cast<ptrdiff_t>(good));
  }
  return culprits;
}

}  // namespace passgym
