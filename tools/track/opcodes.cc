#include "tools/track/opcodes.h"

#include <algorithm>
#include <map>

#include "service/client/clang.h"
#include "tools/track/names.h"

namespace passgym::track {
namespace {

// As LLVM prints it.
std::string UsualX86Name(const std::string& name) {
  if (name.starts_with("sal")) return "shl" + name.substr(3);
  const std::map<std::string, std::string> conditions = {
      {"z", "e"},   {"nz", "ne"}, {"c", "b"},   {"nae", "b"}, {"nc", "ae"},
      {"nb", "ae"}, {"na", "be"}, {"nbe", "a"}, {"nge", "l"}, {"nl", "ge"},
      {"ng", "le"}, {"nle", "g"}, {"pe", "p"},  {"po", "np"}};
  for (const std::string stem : {"j", "set", "cmov"}) {
    if (name.starts_with(stem) && conditions.contains(name.substr(stem.size())))
      return stem + conditions.at(name.substr(stem.size()));
  }
  return name;
}

}  // namespace

std::optional<std::string> FindOpcode(const Listing& listing, const std::string& pattern) {
  const std::vector<std::string> patterns = {pattern, UsualX86Name(pattern)};
  for (const auto* names : {&listing.opcodes, &listing.spellings}) {
    const auto found =
        std::ranges::find_if(*names, [&](auto& name) { return MatchesAny(patterns, name); });
    if (found != names->end()) return *found;
  }
  return std::nullopt;
}

bool MayBeOpcode(const std::string& pattern, const std::string& architecture) {
  if (pattern.find_first_of("*?[") != std::string::npos) return true;
  const auto is_known = [&](const std::string& preamble) {
    const base::RunResult result = base::RunProcess(
        {service::Clang::Locate(), "--no-default-config", "--target=" + architecture, "-c", "-x",
         "assembler", "-", "-o", "/dev/null"},
        {preamble + pattern + "\n"});
    return result.err.find("instruction mnemonic") == std::string::npos;
  };
  const bool is_x86 = architecture == "x86_64" || architecture == "i386";
  return is_known("") || (is_x86 && is_known(".intel_syntax noprefix\n"));
}

}  // namespace passgym::track
