#include "tools/track/names.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace passgym::track {
namespace {

std::string WithoutParameters(const std::string& function) {
  const size_t close = function.rfind(')');
  // After them come at most qualifiers. A clone's suffix makes it another function.
  if (close == std::string::npos || function.find_first_of(".:", close) != std::string::npos)
    return function;
  int depth = 0;
  for (size_t at = close + 1; at-- > 0;) {
    depth += static_cast<int>(function[at] == ')') - static_cast<int>(function[at] == '(');
    if (depth == 0) return function.substr(0, at);
  }
  return function;
}

}  // namespace

bool MatchesAny(const std::vector<std::string>& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  });
}

bool MatchesFunction(const std::vector<std::string>& patterns, const std::string& function) {
  return MatchesAny(patterns, function) || MatchesAny(patterns, WithoutParameters(function));
}

std::string UsualTargetName(const std::string& typed) {
  const std::map<std::string, std::string> usual = {
      {"x86-64", "x86_64"}, {"x86_64", "x86_64"},     {"amd64", "x86_64"},
      {"arm64", "aarch64"}, {"aarch64", "aarch64"},   {"wasm", "wasm32"},
      {"wasm32", "wasm32"}, {"webassembly", "wasm32"}};
  const auto found = usual.find(base::Lowercase(typed));
  return found != usual.end() ? found->second : typed;
}

}  // namespace passgym::track
