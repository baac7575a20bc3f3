#include "driver/config.h"

#include <fnmatch.h>

#include "datasets/toml_field.h"
#include "env/problem.h"
#include "service/support/files.h"
#include "service/support/text.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words TextsOf(const TomlField& field) {
  Words texts;
  for (const TomlField& item : field.Items()) texts.push_back(item.Text());
  return texts;
}

Words PatternsOf(const TomlField& field) {
  Words patterns = TextsOf(field);
  if (patterns.empty() || std::ranges::count(patterns, "") > 0) field.Refuse("is empty");
  return patterns;
}

Words FunctionsOf(const TomlField& field) {
  Words names = PatternsOf(field);
  for (const std::string& name : names) {
    if (name.find_first_of("(),;<>| \t\r\n") != std::string::npos)
      field.Refuse("write * for a space or any of ( ) , ; < > | and leave out the parameters");
  }
  return names;
}

CompileSettings SettingsOf(const TomlField& table, Words keys) {
  Append(keys, {"passes", "fast_math", "mllvm"});
  table.AllowOnly(keys);
  CompileSettings settings;
  for (const std::string_view key : {"objective", "suggest"}) {
    const std::optional<TomlField> field = table.Find(key);
    if (!field) continue;
    const std::string name = field->Text();
    const Goal goal = field->Blame([&] { return GoalNamed(name); });
    if (settings.goal.value_or(goal) != goal) field->Refuse("is not the objective");
    settings.goal = goal;
    settings.suggests = key == "suggest";
  }
  if (const auto field = table.Find("passes")) {
    if (settings.suggests) field->Refuse("cannot stand beside suggest");
    settings.passes = field->Text();
  }
  if (const auto field = table.Find("fast_math")) {
    if (field->IsText() || field->IsList()) {
      settings.fast_math = Join(TextsOf(*field), ",");
    } else {
      settings.fast_math = field->Bool() ? "fast" : "";
    }
    field->Blame([&] { return FastMathStep(*settings.fast_math); });
  }
  if (const auto field = table.Find("mllvm")) {
    settings.llvm_options = TextsOf(*field);
    for (std::string& option : *settings.llvm_options)
      option = field->Blame([&] { return LlvmOption(option); });
  }
  if (const auto field = table.Find("flags")) settings.flags = TextsOf(*field);
  return settings;
}

// `*` crosses directories, so `**/` adds only that there may be none.
bool Matches(const std::string& pattern, const std::string& path) {
  if (fnmatch(pattern.c_str(), path.c_str(), 0) == 0) return true;
  const size_t any = pattern.find("**/");
  return any != std::string::npos &&
         Matches(pattern.substr(0, any) + pattern.substr(any + 3), path);
}

}  // namespace

Config::Config(std::string_view text, const fs::path& path, const fs::path& root)
    : root_(fs::weakly_canonical(fs::absolute(root / "."))) {
  const TomlField top = TomlField::Parse(text, path);
  top.CheckFormatVersion(kConfigFormatVersion);
  top.AllowOnly({"format_version", "default", "tuned", "file", "function"});
  if (const auto table = top.Find("default"))
    rules_.push_back({{"*"}, {}, SettingsOf(*table, {"objective", "suggest", "flags"})});
  for (const std::string_view kind : {"tuned", "file"}) {
    for (const TomlField& table : top.ItemsOf(kind)) {
      CompileSettings settings = SettingsOf(table, {"pattern", "objective", "suggest", "flags"});
      rules_.push_back(
          {PatternsOf(table.Require("pattern")), {}, std::move(settings), kind == "file"});
    }
  }
  for (const TomlField& table : top.ItemsOf("function")) {
    CompileSettings settings = SettingsOf(table, {"name", "pattern"});
    const std::optional<TomlField> pattern = table.Find("pattern");
    rules_.push_back({pattern ? PatternsOf(*pattern) : Words{"*"},
                      FunctionsOf(table.Require("name")), std::move(settings), true});
  }
}

Config Config::Read(const fs::path& path) {
  return {ReadFile(path, kMaxConfigBytes), path, fs::absolute(path).parent_path()};
}

std::optional<fs::path> Config::Find(const fs::path& source) {
  for (fs::path directory : {SourceKey(source).parent_path(), fs::current_path()}) {
    for (;; directory = directory.parent_path()) {
      std::error_code unreadable;
      if (fs::exists(directory / kConfigName, unreadable)) return directory / kConfigName;
      if (!directory.has_relative_path()) break;
    }
  }
  return std::nullopt;
}

bool Config::WouldFind(const fs::path& path, const fs::path& source) {
  for (fs::path directory = SourceKey(source); directory.has_relative_path();) {
    directory = directory.parent_path();
    if (directory / kConfigName == SourceKey(path)) return true;
    std::error_code unreadable;
    if (fs::exists(directory / kConfigName, unreadable)) break;
  }
  return false;
}

std::vector<const Config::Rule*> Config::RulesFor(const fs::path& source) const {
  const fs::path absolute = SourceKey(source);
  const std::string relative = absolute.lexically_relative(root_);
  const auto matches = [&](const std::string& pattern) {
    if (pattern.starts_with('/')) return Matches(pattern, absolute);
    if (pattern.find('/') == std::string::npos) return Matches(pattern, source.filename());
    const std::string below = pattern.ends_with('/') ? "*" : "";
    return Matches(pattern.substr(pattern.starts_with("./") ? 2 : 0) + below, relative);
  };
  std::vector<const Rule*> found;
  for (const Rule& rule : rules_) {
    if (std::ranges::any_of(rule.patterns, matches)) found.push_back(&rule);
  }
  return found;
}

FileSettings Config::For(const fs::path& source) const {
  FileSettings file;
  for (const Rule* rule : RulesFor(source)) {
    if (rule->functions.empty()) {
      file.settings.Override(rule->settings);
    } else {
      file.functions.push_back({rule->functions, rule->settings});
    }
  }
  return file;
}

bool Config::HasOverride(const fs::path& source) const {
  return std::ranges::any_of(RulesFor(source), &Rule::is_override);
}

bool Config::FixesPasses(const fs::path& source) const {
  return std::ranges::any_of(RulesFor(source), [](const Rule* rule) {
    return rule->is_override && rule->functions.empty() &&
           (rule->settings.passes || rule->settings.suggests);
  });
}

fs::path SourceKey(const fs::path& source) {
  return fs::weakly_canonical(fs::absolute(source).parent_path()) / source.filename();
}

std::string PatternFor(const fs::path& source, const fs::path& root) {
  std::string pattern = "./";
  for (const char c : SourceKey(source).lexically_relative(root).string()) {
    if (std::string_view("*?[\\").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace passgym
