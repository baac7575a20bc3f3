#include "search/hyperparameters.h"

#include <array>
#include <cstdlib>
#include <format>
#include <map>

#include "base/files.h"
#include "base/toml_field.h"
#include "service/client/installation.h"

namespace passgym::search {
namespace {

constexpr int kSearchFileVersion = 1;
constexpr size_t kMaxSearchFileBytes = 1 << 20;
constexpr double kLargestHyperparameter = 1e6;
constexpr std::array kGoalTables = {"size", "speed"};
constexpr std::array kSiteTables = {"module", "function", "call", "loop"};

struct SearchFile {
  std::string path;
  base::Digest digest;
  std::map<std::string, double> numbers;  // By their keys, with their tables' in front.
  std::array<plan::Choices, kGoalTables.size()> usual;
  std::array<plan::Choices, kGoalTables.size()> doubtful;
  std::array<plan::Choices, kGoalTables.size()> sure;
  std::array<plan::Choices, kGoalTables.size()> first;
  std::array<std::vector<plan::Choices>, kGoalTables.size()> sweeps;
  std::array<std::vector<plan::Choices>, kGoalTables.size()> plain;
};

void ReadNumbers(const base::TomlField& table, const std::string& name, SearchFile& file) {
  for (const std::string& key : table.Keys()) {
    const base::TomlField field = table.Require(key);
    if (name.find('.') != name.npos && plan::DecisionOf(key.substr(0, key.find('@'))) == nullptr)
      field.Refuse("is not in the table of decisions");
    const double number = file.numbers[name + "." + key] = field.Number();
    if (number < 0 || number > kLargestHyperparameter) field.Refuse("must be from 0 to a million");
  }
}

plan::Choices ChoicesIn(const base::TomlField& field) {
  const std::string text = field.Text();
  return field.Blame([&] {
    const plan::Choices choices = plan::ParseChoices(text);
    for (const plan::Choice& choice : choices) {
      if (choice.decision() == nullptr)
        throw base::InputError(choice.name + " is not in the table of decisions");
    }
    return choices;
  });
}

SearchFile ReadSearchFile() {
  const char* chosen = std::getenv("PASSGYM_SEARCH");
  SearchFile file{.path = chosen != nullptr && *chosen != 0
                              ? chosen
                              : service::InstalledFile("share/passgym/search.toml")};
  const std::string text = base::ReadFile(file.path, kMaxSearchFileBytes);
  file.digest = base::Digest::Of(text);
  const base::TomlField top = base::TomlField::Parse(text, file.path);
  top.CheckFormatVersion(kSearchFileVersion);
  for (const std::string& name : top.Keys()) {
    if (name != "format_version" && std::ranges::count(kGoalTables, name) == 0)
      ReadNumbers(top.Require(name), name, file);
  }
  for (size_t goal = 0; goal < kGoalTables.size(); ++goal) {
    const base::TomlField table = top.Require(kGoalTables.at(goal));
    table.AllowOnly({"usual", "doubtful", "sure", "first", "plain", "sweeps", "module", "function",
                     "call", "loop"});
    file.usual.at(goal) = ChoicesIn(table.Require("usual"));
    if (const auto field = table.Find("doubtful")) file.doubtful.at(goal) = ChoicesIn(*field);
    if (const auto field = table.Find("sure")) file.sure.at(goal) = ChoicesIn(*field);
    file.first.at(goal) = ChoicesIn(table.Require("first"));
    for (const base::TomlField& sweep : table.ItemsOf("sweeps"))
      file.sweeps.at(goal).push_back(ChoicesIn(sweep));
    for (const base::TomlField& start : table.ItemsOf("plain"))
      file.plain.at(goal).push_back(ChoicesIn(start));
    for (const char* site : kSiteTables) {
      if (const auto weights = table.Find(site))
        ReadNumbers(*weights, std::format("{}.{}", kGoalTables.at(goal), site), file);
    }
  }
  return file;
}

const SearchFile& TheSearchFile() {
  static const auto& file =
      *new SearchFile(ReadSearchFile());  // Threads may outlive static objects.
  return file;
}

}  // namespace

double Hyperparameter(const std::string& key) {
  const SearchFile& file = TheSearchFile();
  const auto found = file.numbers.find(key);
  if (found == file.numbers.end())
    throw base::InputError(std::format("{}: {} is missing", file.path, key));
  return found->second;
}

double WeightOf(plan::Goal goal, plan::Site::Kind site, const std::string& name, bool in_any_slot) {
  const auto& numbers = TheSearchFile().numbers;
  const auto found = numbers.find(
      std::format("{}.{}.{}{}", kGoalTables.at(static_cast<size_t>(goal)),
                  kSiteTables.at(static_cast<size_t>(site)), name, in_any_slot ? "@*" : ""));
  return found != numbers.end() ? found->second : 1;
}

const plan::Choices& UsualChoices(plan::Goal goal) {
  return TheSearchFile().usual.at(static_cast<size_t>(goal));
}

const plan::Choices& DoubtfulChoices(plan::Goal goal) {
  return TheSearchFile().doubtful.at(static_cast<size_t>(goal));
}

const plan::Choices& SureChoices(plan::Goal goal) {
  return TheSearchFile().sure.at(static_cast<size_t>(goal));
}

const plan::Choices& FirstModuleMoves(plan::Goal goal) {
  return TheSearchFile().first.at(static_cast<size_t>(goal));
}

const std::vector<plan::Choices>& FirstSweeps(plan::Goal goal) {
  return TheSearchFile().sweeps.at(static_cast<size_t>(goal));
}

const std::vector<plan::Choices>& PlainStarts(plan::Goal goal) {
  return TheSearchFile().plain.at(static_cast<size_t>(goal));
}

base::Digest HyperparametersDigest() { return TheSearchFile().digest; }

}  // namespace passgym::search
