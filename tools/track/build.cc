#include "tools/track/build.h"

#include <sys/utsname.h>

#include <algorithm>
#include <format>
#include <map>
#include <set>

namespace passgym::track {

bool Build::IsForThisMachine() const {
  utsname system{};
  uname(&system);
  return architecture == static_cast<const char*>(system.machine);
}

void NameBuilds(std::vector<Build>& builds) {
  for (Build& build : builds) {
    build.name = std::format("{}{}{} on {}", build.compiler, build.variant.empty() ? "" : " ",
                             build.variant, build.target);
  }
  for (const auto detail : {&Build::cpu, &Build::flags}) {
    std::map<std::string, std::set<std::string>> values;
    for (const Build& build : builds) values[build.name].insert(build.*detail);
    for (Build& build : builds) {
      if (values[build.name].size() > 1 && !(build.*detail).empty())
        build.name += std::format(" ({})", build.*detail);
    }
  }
}

int Likeness(const Build& one, const Build& other) {
  int likeness = 0;
  for (const auto field :
       {&Build::compiler, &Build::target, &Build::variant, &Build::flags, &Build::cpu})
    likeness = 2 * likeness + static_cast<int>(one.*field == other.*field);
  return likeness;
}

std::vector<std::pair<Build, Build>> Counterparts(std::vector<Build> before,
                                                  std::vector<Build> after) {
  const auto likest = [](const Build& build, const std::vector<Build>& others) {
    std::map<int, std::vector<const Build*>> ranked;
    for (const Build& other : others) {
      if (other.architecture == build.architecture)
        ranked[Likeness(build, other)].push_back(&other);
    }
    const bool is_clear = !ranked.empty() && ranked.rbegin()->second.size() == 1;
    return is_clear ? ranked.rbegin()->second.front() : nullptr;
  };
  std::vector<std::pair<Build, Build>> pairs;
  // Taking a pair out may settle the choice of an earlier build.
  for (auto build = after.begin(); build != after.end();) {
    const Build* partner = likest(*build, before);
    if (partner == nullptr || likest(*partner, after) != &*build) {
      ++build;
      continue;
    }
    pairs.emplace_back(*partner, *build);
    before.erase(before.begin() + (partner - before.data()));
    after.erase(build);
    build = after.begin();
  }
  return pairs;
}

}  // namespace passgym::track
