#include "driver/config.h"

#include <fnmatch.h>

#include <cstdlib>
#include <format>
#include <ranges>

#include "base/files.h"
#include "base/text.h"
#include "base/toml_field.h"
#include "driver/predict_flags.h"
#include "plan/own_steps.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr char kLeftOut = '#';
constexpr std::string_view kAnyDirectories = "**/";
constexpr int kMostAnyDirectories = 8;

Words TextsOf(const base::TomlField& field) {
  Words texts;
  for (const base::TomlField& item : field.Items()) texts.push_back(item.Text());
  return texts;
}

Words PatternsOf(const base::TomlField& field) {
  Words patterns = TextsOf(field);
  if (patterns.empty() || std::ranges::count(patterns, "") > 0) field.Refuse("is empty");
  for (const std::string& pattern : patterns) {
    if (std::ranges::distance(std::views::split(pattern, kAnyDirectories)) >
        kMostAnyDirectories + 1)
      field.Refuse(std::format("has {} over {} times", kAnyDirectories, kMostAnyDirectories));
  }
  return patterns;
}

Words FunctionsOf(const base::TomlField& field) {
  Words names = PatternsOf(field);
  for (const std::string& name : names) {
    if (name.find_first_of(kPipelinePunctuation) != std::string::npos)
      field.Refuse("write * for a space or any of ( ) , ; < > | and leave out the parameters");
  }
  return names;
}

// The first key of the entry's plan, if it has one.
std::optional<base::TomlField> PlanKeyIn(const base::TomlField& table) {
  for (const std::string_view key : kPlanKeys) {
    if (std::optional<base::TomlField> field = table.Find(key)) return field;
  }
  return std::nullopt;
}

CompileSettings SettingsOf(const base::TomlField& table, Words keys) {
  base::Append(keys, {"passes", "opt_passes", "fast_math", "mllvm"});
  table.AllowOnly(keys);
  CompileSettings settings;
  for (const std::string_view key : {"objective", "suggest"}) {
    const std::optional<base::TomlField> field = table.Find(key);
    if (!field) continue;
    const std::string name = field->Text();
    const plan::Goal goal = field->Blame([&] { return GoalNamed(name); });
    if (settings.goal.value_or(goal) != goal) field->Refuse("is not the objective");
    settings.goal = goal;
    settings.suggests = key == "suggest";
  }
  for (const std::string_view key : {"passes", "opt_passes"}) {
    const std::optional<base::TomlField> field = table.Find(key);
    if (!field) continue;
    if (settings.suggests) field->Refuse("cannot stand beside suggest");
    if (settings.passes) field->Refuse("cannot stand beside passes");
    settings.passes = field->Text();
    settings.is_verbatim = key == "opt_passes";
  }
  if (const auto field = PlanKeyIn(table); field && (settings.suggests || settings.passes)) {
    field->Refuse(std::format("cannot stand beside {}", settings.suggests      ? "suggest"
                                                        : settings.is_verbatim ? "opt_passes"
                                                                               : "passes"));
  }
  if (const auto field = table.Find("fast_math")) {
    if (field->IsText() || field->IsList()) {
      settings.fast_math = base::Join(TextsOf(*field), ",");
    } else {
      settings.fast_math = field->Bool() ? "fast" : "";
    }
    field->Blame([&] { return plan::FastMathStep(*settings.fast_math); });
  }
  if (const auto field = table.Find("mllvm")) {
    settings.llvm_options = TextsOf(*field);
    for (std::string& option : settings.llvm_options)
      option = field->Blame([&] { return LlvmOption(option); });
  }
  if (const auto field = table.Find("flags")) settings.flags = TextsOf(*field);
  return settings;
}

void ReadPredictor(const base::TomlField& table, const base::TomlField& field, const fs::path& root,
                   CompileSettings& settings) {
  if (settings.suggests || settings.passes || PlanKeyIn(table))
    field.Refuse("cannot stand beside suggest, passes or a plan");
  if (settings.goal == plan::Goal::kSpeed) field.Refuse("is for the objective size");
  const std::string name = field.Text();
  settings.predictor = field.Blame([&] { return PredictorNamed(name, root); });
  settings.goal = plan::Goal::kSize;
}

void CheckEntryForLink(const base::TomlField& table, const CompileSettings& settings) {
  for (const char* key :
       {"suggest", "opt_passes", "fast_math", "mllvm", "flags", "profile", "specialize"}) {
    if (const auto field = table.Find(key)) field->Refuse("is not for a link");
  }
  if (settings.goal == plan::Goal::kSpeed) table.Require("objective").Refuse("of a link is size");
}

// `*` crosses directories, so `**/` adds only that there may be none.
bool Matches(const std::string& pattern, const std::string& path, size_t from = 0) {
  const size_t any = pattern.find(kAnyDirectories, from);
  if (any == std::string::npos) return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
  return Matches(pattern, path, any + kAnyDirectories.size()) ||
         Matches(std::string(pattern).erase(any, kAnyDirectories.size()), path, any);
}

// In a file of version 1, pipelines are nearly all of the text, and a compile needs only one. So
// the parser gets a number in place of each, with as many lines.
std::string WithoutLongPipelines(std::string_view text, Words& pipelines) {
  constexpr std::string_view kOpening = "\nopt_passes = '''";
  std::string rest;
  for (size_t at = 0; (at = text.find(kOpening)) != text.npos;) {
    at += kOpening.size();
    const size_t end = text.find("'''", at);
    if (end == text.npos) break;
    pipelines.emplace_back(text.substr(at, end - at));
    rest += std::format("{}{}{}", text.substr(0, at), kLeftOut, pipelines.size() - 1);
    rest.append(std::ranges::count(pipelines.back(), '\n'), '\n');
    text.remove_prefix(end);
  }
  return rest.append(text);
}

// In version 2 the tables of sites are. The parser gets blank lines in place of those that follow
// such a table's header and have the form that `project tune` writes. The text is then in `tables`.
std::string WithoutSites(std::string_view text, std::map<int, std::string_view>& tables) {
  constexpr std::string_view kHeader = "\n[tuned.sites]";
  const auto is_site = [](std::string_view line) {
    return line.ends_with('\'') && line.find(" = '") != line.npos && line.find("'''") == line.npos;
  };
  std::string rest;
  int line = 1;
  for (size_t at = 0; (at = text.find(kHeader)) != text.npos;) {
    const size_t body = std::min(text.find('\n', at + 1), text.size());
    size_t end = body;
    int sites = 0;
    for (size_t next = 0; end < text.size(); end = next, ++sites) {
      next = std::min(text.find('\n', end + 1), text.size());
      if (!is_site(base::Trim(text.substr(end, next - end)))) break;
    }
    line += static_cast<int>(std::ranges::count(text.substr(0, body), '\n'));
    tables[line] = text.substr(at + 1, end - at);
    line += sites;
    rest.append(text.substr(0, body)).append(sites, '\n');
    text.remove_prefix(end);
  }
  return rest.append(text);
}

// `absolute` is a SourceKey, and `relative` the same from the configuration's directory.
bool MatchesPaths(const std::string& pattern, const fs::path& absolute,
                  const std::string& relative) {
  if (pattern.starts_with('/')) return Matches(pattern, absolute);
  if (pattern.find('/') == std::string::npos) return Matches(pattern, absolute.filename());
  const std::string below = pattern.ends_with('/') ? "*" : "";
  return Matches(pattern.substr(pattern.starts_with("./") ? 2 : 0) + below, relative);
}

}  // namespace

Config::Config(std::string text, const fs::path& path, const fs::path& root)
    : text_(std::make_shared<std::string>(std::move(text))),
      path_(path),
      root_(fs::weakly_canonical(fs::absolute(root / "."))) {
  const base::TomlField top =
      base::TomlField::Parse(WithoutLongPipelines(WithoutSites(*text_, sites_), pipelines_), path);
  top.CheckFormatVersion(kConfigFormatVersion);
  top.AllowOnly({"format_version", "default", "tuned", "file", "function"});
  const auto add_for_files = [&](Rank rank, const base::TomlField& table, Words keys) {
    base::Append(keys, {"objective", "suggest", "flags"});
    keys.insert(keys.end(), std::begin(kPlanKeys), std::end(kPlanKeys));
    keys.emplace_back("predict");
    CompileSettings settings = SettingsOf(table, keys);
    if (const auto field = table.Find("predict")) ReadPredictor(table, *field, root_, settings);
    if (SubjectOf(table) == Subject::kLink) CheckEntryForLink(table, settings);
    if (const auto field = table.Find("tuned_on")) settings.tuned_on = field->Text();
    rules_.push_back({rank,
                      rank == Rank::kDefault ? Words{"*"} : PatternsOf(table.Require("pattern")),
                      {},
                      std::move(settings),
                      PlanKeyIn(table) ? std::optional(table) : std::nullopt,
                      SubjectOf(table)});
  };
  if (const auto table = top.Find("default")) add_for_files(Rank::kDefault, *table, {});
  for (const base::TomlField& table : top.ItemsOf("tuned"))
    add_for_files(Rank::kTuned, table, {"pattern", "link", "tuned_on"});
  for (const base::TomlField& table : top.ItemsOf("file"))
    add_for_files(Rank::kFile, table, {"pattern", "link"});
  for (const base::TomlField& table : top.ItemsOf("function")) {
    CompileSettings settings = SettingsOf(table, {"name", "pattern"});
    const std::optional<base::TomlField> pattern = table.Find("pattern");
    rules_.push_back({Rank::kFunction, pattern ? PatternsOf(*pattern) : Words{"*"},
                      FunctionsOf(table.Require("name")), std::move(settings)});
  }
}

Config Config::Read(const fs::path& path) {
  return {base::ReadFile(path, kMaxConfigBytes), path, fs::absolute(path).parent_path()};
}

std::vector<const Config::Rule*> Config::RulesFor(const fs::path& source, Subject subject) const {
  const fs::path absolute = SourceKey(source);
  const std::string relative = absolute.lexically_relative(root_);
  const auto matches = [&](const std::string& pattern) {
    return MatchesPaths(pattern, absolute, relative);
  };
  std::vector<const Rule*> found;
  for (const Rule& rule : rules_) {
    if (rule.subject == subject && std::ranges::any_of(rule.patterns, matches))
      found.push_back(&rule);
  }
  return found;
}

void Config::Validate() const {
  for (const Rule& rule : rules_) Whole(rule);
}

CompileSettings Config::Whole(const Rule& rule) const {
  CompileSettings settings = rule.settings;
  if (rule.with_plan) {
    std::vector<base::TomlField> sites;
    if (const auto field = rule.with_plan->Find("sites")) {
      sites.push_back(*field);
      if (const auto rest = sites_.find(field->Line()); rest != sites_.end()) {
        const std::string text = std::string(rest->first - 1, '\n').append(rest->second);
        sites.push_back(base::TomlField::Parse(text, path_).Require("tuned").Require("sites"));
      }
    }
    settings.plan = ReadPlan(*rule.with_plan, sites, path_);
  }
  if (!settings.is_verbatim || !settings.passes->starts_with(kLeftOut)) return settings;
  const size_t number = std::strtoull(settings.passes->c_str() + 1, nullptr, 10);
  if (number < pipelines_.size() &&
      base::Trim(*settings.passes) == std::format("{}{}", kLeftOut, number))
    settings.passes = pipelines_[number];
  return settings;
}

FileSettings Config::For(const fs::path& source, bool with_tuned, Subject subject) const {
  const std::vector<const Rule*> rules = RulesFor(source, subject);
  const Rule* tuned = nullptr;
  for (const Rule* rule : rules) tuned = rule->rank == Rank::kTuned ? rule : tuned;
  if (!with_tuned || FixesPasses(source, subject)) tuned = nullptr;
  FileSettings file;
  // Of [default], only this is for links too.
  if (subject == Subject::kLink && !rules_.empty() && rules_.front().rank == Rank::kDefault)
    file.settings.predictor = rules_.front().settings.predictor;
  for (const Rule* rule : rules) {
    if (rule->rank == Rank::kFunction) {
      file.functions.push_back({rule->functions, Whole(*rule)});
    } else if (rule->rank != Rank::kTuned || rule == tuned) {
      file.settings.Override(Whole(*rule));
    }
  }
  return file;
}

std::optional<CompileSettings> Config::TunedFor(const fs::path& source, Subject subject) const {
  for (const std::vector<const Rule*> rules = RulesFor(source, subject);
       const Rule* rule : std::views::reverse(rules)) {
    if (rule->rank == Rank::kTuned) return Whole(*rule);
  }
  return std::nullopt;
}

bool Config::FixesPasses(const fs::path& source, Subject subject) const {
  return std::ranges::any_of(RulesFor(source, subject), [](const Rule* rule) {
    return rule->rank == Rank::kFile && (rule->with_plan || rule->settings.passes ||
                                         rule->settings.suggests || rule->settings.predictor);
  });
}

Subject SubjectOf(const base::TomlField& entry) {
  const std::optional<base::TomlField> field = entry.Find("link");
  return field && field->Bool() ? Subject::kLink : Subject::kSource;
}

fs::path SourceKey(const fs::path& source) {
  return fs::weakly_canonical(fs::absolute(source).parent_path()) / source.filename();
}

bool PatternMatches(const std::string& pattern, const fs::path& source, const fs::path& root) {
  return MatchesPaths(pattern, source, source.lexically_relative(root));
}

}  // namespace passgym::driver
