#include "search/reduce.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "plan/pipeline.h"

namespace passgym::search {
namespace {

constexpr int kMostTries = 500;

// Writes the list with those of its innermost passes that `keeps` is true of, as it is asked about
// each in turn. A manager that is left empty goes too.
std::string Filter(const std::string& passes, const std::function<bool()>& keeps) {
  std::vector<std::string> kept;
  for (const std::string& element : plan::SplitPasses(passes)) {
    const size_t open = element.find('(');
    if (open == std::string::npos) {
      if (keeps()) kept.push_back(element);
      continue;
    }
    const std::string inner = Filter(element.substr(open + 1, element.size() - open - 2), keeps);
    if (!inner.empty()) kept.push_back(element.substr(0, open + 1) + inner + ")");
  }
  return base::Join(kept, ",");
}

size_t CountPasses(const std::string& passes) {
  size_t count = 0;
  Filter(passes, [&] { return ++count > 0; });
  return count;
}

std::string Without(const std::string& passes, size_t first, size_t count) {
  size_t next = 0;
  return Filter(passes, [&] {
    const size_t index = next++;
    return index < first || index >= first + count;
  });
}

}  // namespace

std::string Reduce(const std::string& passes,
                   const std::function<bool(const std::string&)>& fails) {
  if (fails("")) return "";
  std::string shortest = passes;
  int tries = 0;
  for (size_t chunk = CountPasses(passes) / 2; chunk > 0;) {
    bool shrank = false;
    for (size_t first = 0; first < CountPasses(shortest);) {
      if (++tries > kMostTries) return shortest;
      const std::string shorter = Without(shortest, first, chunk);
      if (!shorter.empty() && fails(shorter)) {
        shortest = shorter;
        shrank = true;
      } else {
        first += chunk;
      }
    }
    if (chunk > 1 || !shrank) chunk /= 2;
  }
  return shortest;
}

}  // namespace passgym::search
