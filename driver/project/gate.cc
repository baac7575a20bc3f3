#include "driver/project/gate.h"

#include "base/errors.h"

namespace passgym::driver {

std::map<size_t, std::string> Gate(std::vector<Setting>& settings, const Attempt& attempt) {
  constexpr int kMostDoubts = 3;
  std::vector<size_t> suspects;
  for (size_t i = 0; i < settings.size(); ++i) {
    if (!settings[i].IsBaseline()) suspects.push_back(i);
  }
  const auto with_first = [&](size_t count) {
    std::vector<Setting> some(settings.size());
    for (const size_t place : std::span(suspects).first(count)) some[place] = settings[place];
    return attempt(some);
  };
  const auto twice = [&](size_t count) {
    return with_first(count) ? with_first(count) : std::nullopt;
  };

  std::map<size_t, std::string> culprits;
  size_t good = 0;  // So many pass together.
  int doubts = 0;
  while (std::optional<std::string> failure = twice(suspects.size())) {
    if (good == suspects.size()) good = 0;  // They passed before.
    for (size_t bad = suspects.size(); bad - good > 1;) {
      const size_t middle = (good + bad) / 2;
      (with_first(middle) ? bad : good) = middle;
    }
    // It has to fail with the file between two times that it passes without.
    std::optional<std::string> without = twice(good);
    const std::optional<std::string> with =
        without || suspects.empty() ? std::nullopt : twice(good + 1);
    if (with) without = twice(good);
    if (with && !without) {
      culprits[suspects[good]] = *with;
      settings[suspects[good]] = {};
      suspects.erase(suspects.begin() + static_cast<ptrdiff_t>(good));
      continue;
    }
    if (without && good == 0)
      throw base::InputError("with the baseline, which passed at first, " + *without);
    if (++doubts == kMostDoubts)
      throw base::InputError("no file is to blame, but now and then " + *failure);
    good = 0;
  }
  return culprits;
}

}  // namespace passgym::driver
