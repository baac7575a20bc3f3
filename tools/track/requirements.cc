#include "tools/track/requirements.h"

#include <algorithm>
#include <format>

#include "base/text.h"
#include "base/toml_field.h"
#include "tools/track/names.h"

namespace passgym::track {
namespace {

constexpr int kRequirementsVersion = 1;
constexpr size_t kMaxRequirementsBytes = size_t{4} << 20;

std::string LimitKey(const Metric& metric) { return std::format("max_{}", metric.name); }

std::vector<std::string> PatternsOf(const TomlField& table, std::string_view key,
                                    const std::vector<std::string>& otherwise) {
  const std::optional<TomlField> field = table.Find(key);
  if (!field) return otherwise;
  std::vector<std::string> patterns;
  for (const TomlField& item : field->Items()) patterns.emplace_back(Trim(item.Text()));
  if (patterns.empty()) field->Refuse("is an empty list");
  return patterns;
}

std::vector<std::string> OpcodesOf(const TomlField& table, std::string_view key) {
  std::vector<std::string> opcodes = PatternsOf(table, key, {});
  for (std::string& opcode : opcodes) {
    if (opcode.empty() || opcode.find_first_of(" \t,") != std::string::npos)
      table.Require(key).Refuse("takes names of instructions without operands, one to a string");
    opcode = Lowercase(opcode);
  }
  return opcodes;
}

Requirement RequirementOf(const TomlField& table) {
  std::vector<std::string> keys = {"function", "file", "compiler",  "flags",
                                   "target",   "uses", "never_uses"};
  std::ranges::transform(kMetrics, std::back_inserter(keys), LimitKey);
  table.AllowOnly(keys);
  table.Require("function");
  Requirement requirement{.line = table.Line(),
                          .functions = PatternsOf(table, "function", {}),
                          .files = PatternsOf(table, "file", {"*"}),
                          .compilers = PatternsOf(table, "compiler", {"*"}),
                          .variants = PatternsOf(table, "flags", {"*"}),
                          .targets = PatternsOf(table, "target", {"*"}),
                          .uses = OpcodesOf(table, "uses"),
                          .never_uses = OpcodesOf(table, "never_uses")};
  std::ranges::transform(requirement.targets, requirement.targets.begin(), UsualTargetName);
  for (const Metric& metric : kMetrics) {
    if (const auto limit = table.Find(LimitKey(metric))) {
      if (limit->Number() < 0) limit->Refuse("cannot be negative");
      requirement.most.at(metric.index()) = limit->Number();
    }
  }
  if (requirement.uses.empty() && requirement.never_uses.empty() && requirement.most == Figures())
    table.Refuse("demands nothing; give uses, never_uses, or a limit such as max_cycles");
  return requirement;
}

}  // namespace

std::vector<Requirement> ReadRequirements(const std::filesystem::path& path) {
  const TomlField file = TomlField::Read(path, kMaxRequirementsBytes);
  file.CheckFormatVersion(kRequirementsVersion);
  file.AllowOnly({"format_version", "require"});
  std::vector<Requirement> requirements;
  for (const TomlField& table : file.ItemsOf("require"))
    requirements.push_back(RequirementOf(table));
  if (requirements.empty()) throw InputError(path.string() + ": it has no [[require]]");
  return requirements;
}

}  // namespace passgym::track
