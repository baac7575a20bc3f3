#include "track/requirements.h"

#include <algorithm>
#include <format>
#include <set>

#include "datasets/toml_field.h"
#include "service/support/text.h"
#include "track/names.h"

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

bool IsFor(const Requirement& requirement, const Build& build) {
  return MatchesAny(requirement.compilers, build.compiler) &&
         MatchesAny(requirement.variants, build.variant) &&
         (MatchesAny(requirement.targets, build.target) ||
          MatchesAny(requirement.targets, build.architecture));
}

void CheckOpcodes(const Requirement& requirement, const Listing& listing,
                  std::vector<std::string>& problems) {
  std::set<std::string> names(listing.opcodes.begin(), listing.opcodes.end());
  names.insert(listing.spellings.begin(), listing.spellings.end());
  const auto find = [&](const std::string& pattern) {
    return std::ranges::find_if(names,
                                [&](const auto& name) { return MatchesAny({pattern}, name); });
  };
  for (const std::string& pattern : requirement.uses) {
    if (find(pattern) == names.end()) problems.push_back("does not use " + pattern);
  }
  for (const std::string& pattern : requirement.never_uses) {
    if (const auto found = find(pattern); found != names.end())
      problems.push_back("uses " + *found);
  }
}

std::vector<std::string> Problems(const Requirement& requirement, const Entry& entry,
                                  Store& store) {
  std::vector<std::string> problems;
  std::vector<std::string> missing;
  if (!requirement.uses.empty() || !requirement.never_uses.empty()) {
    if (entry.listing_id == 0) missing.emplace_back("instructions");
    if (entry.listing_id != 0) CheckOpcodes(requirement, store.ListingOf(entry), problems);
  }
  for (const Metric& metric : kMetrics) {
    const std::optional<double>& most = requirement.most.at(metric.index());
    const std::optional<double>& figure = entry.figures.at(metric.index());
    if (most && !figure) missing.emplace_back(metric.name);
    if (most && figure > most)
      problems.push_back(std::format("{} {} is over {}", metric.name, metric.Text(*figure), *most));
  }
  if (!missing.empty()) {
    problems.push_back(std::format("has no {}{}{}", Join(missing, " or "),
                                   entry.reason.empty() ? " in this build" : ": ", entry.reason));
  }
  return problems;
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

Verdict CheckRequirements(const std::vector<Requirement>& requirements, Store& store,
                          const Label& label) {
  std::vector<std::pair<Build, std::vector<Entry>>> builds;
  for (const Build& build : store.Builds(label)) builds.emplace_back(build, store.Entries(build));
  Verdict verdict;
  for (const Requirement& requirement : requirements) {
    const TextTable::Cell line = CountCell(requirement.line);
    std::set<std::string> unmatched(requirement.functions.begin(), requirement.functions.end());
    for (const auto& [build, entries] : builds) {
      if (!IsFor(requirement, build)) continue;
      for (const Entry& entry : entries) {
        if (!MatchesFunction(requirement.functions, entry.function) ||
            !(MatchesAny(requirement.files, entry.file) ||
              MatchesAny(requirement.files, std::filesystem::path(entry.file).filename())))
          continue;
        std::erase_if(unmatched,
                      [&](auto& each) { return MatchesFunction({each}, entry.function); });
        ++verdict.checked;
        if (const auto problems = Problems(requirement, entry, store); !problems.empty()) {
          verdict.violations.rows.push_back(
              {line, {entry.function}, {entry.file}, {build.name}, {Join(problems, "; ")}});
        }
      }
    }
    const bool has_build = std::ranges::any_of(
        builds, [&](const auto& each) { return IsFor(requirement, each.first); });
    for (const std::string& pattern : unmatched) {
      verdict.violations.rows.push_back(
          {line,
           {pattern},
           {},
           {},
           {has_build ? "no such function is recorded" : "no such build is recorded"}});
    }
  }
  return verdict;
}

}  // namespace passgym::track
