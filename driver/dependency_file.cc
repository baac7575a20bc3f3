#include "driver/dependency_file.h"

#include <format>
#include <fstream>

#include "base/text.h"

namespace passgym::driver {

void AddDependency(const ClangJob& job, const std::filesystem::path& file) {
  const std::vector<std::string> rules = job.ValuesOf("-dependency-file");
  const std::vector<std::string> targets = job.ValuesOf("-MT");
  if (rules.empty() || targets.empty() || !std::filesystem::is_regular_file(rules.back())) return;
  std::string name;
  for (const char c : std::filesystem::absolute(file).lexically_normal().string()) {
    if (c == ' ' || c == '#') name += '\\';
    if (c == '$') name += '$';
    name += c;
  }
  // Make would take any of these for syntax, and stop.
  if (name.find_first_of(":;=%|\n") != name.npos) return;
  std::ofstream rule(rules.back(), std::ios::app);
  if (!(rule << std::format("{0}: {1}\n{1}:\n", base::Join(targets, " "), name) << std::flush))
    throw base::Error(rules.back() + ": cannot write");
}

}  // namespace passgym::driver
