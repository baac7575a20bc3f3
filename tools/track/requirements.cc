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

std::vector<std::string> PatternsOf(const base::TomlField& table, std::string_view key,
                                    const std::vector<std::string>& otherwise) {
  const std::optional<base::TomlField> field = table.Find(key);
  if (!field) return otherwise;
  std::vector<std::string> patterns;
  for (const base::TomlField& item : field->Items()) patterns.emplace_back(base::Trim(item.Text()));
  if (patterns.empty()) field->Refuse("is an empty list");
  return patterns;
}

std::vector<std::string> OpcodesOf(const base::TomlField& table, std::string_view key) {
  std::vector<std::string> opcodes = PatternsOf(table, key, {});
  for (std::string& opcode : opcodes) {
    if (opcode.empty() || opcode.find_first_of(" \t,") != std::string::npos)
      table.Require(key).Refuse("takes names of instructions without operands, one to a string");
    opcode = base::Lowercase(opcode);
  }
  return opcodes;
}

Requirement RequirementOf(const base::TomlField& table) {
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
  const base::TomlField file = base::TomlField::Read(path, kMaxRequirementsBytes);
  file.CheckFormatVersion(kRequirementsVersion);
  file.AllowOnly({"format_version", "require"});
  std::vector<Requirement> requirements;
  for (const base::TomlField& table : file.ItemsOf("require"))
    requirements.push_back(RequirementOf(table));
  if (requirements.empty()) throw base::InputError(path.string() + ": it has no [[require]]");
  return requirements;
}

}  // namespace passgym::track
