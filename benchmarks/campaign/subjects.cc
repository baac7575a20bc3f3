#include "benchmarks/campaign/subjects.h"

#include <algorithm>
#include <format>

#include "base/files.h"
#include "base/text.h"
#include "benchmarks/campaign/gcc_tests.h"
#include "datasets/csmith.h"

namespace passgym::campaign {
namespace {

namespace fs = std::filesystem;

constexpr int kCsmithSeeds = 10'000;

std::vector<std::string> OwnNames() {
  const fs::path folder = CampaignFile("programs");
  std::vector<std::string> names;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    if (service::LanguageOf(path) && path.stem() != "main") {
      names.push_back("own/" + path.lexically_relative(folder).string());
    }
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> CsmithNames() {
  datasets::Csmith::Require();
  std::vector<std::string> names;
  names.reserve(kCsmithSeeds);
  for (int seed = 0; seed < kCsmithSeeds; ++seed) names.push_back(std::format("csmith/{}", seed));
  return names;
}

std::vector<std::string> ExcludedNames() {
  std::vector<std::string> names;
  for (const std::string& line :
       base::Split(base::ReadFile(CampaignFile("excluded.txt"), service::kMaxProgramBytes), '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const size_t colon = line.find(": ");
    if (colon == std::string::npos) throw base::InputError("excluded.txt: no reason for " + line);
    names.push_back(line.substr(0, colon));
  }
  return names;
}

// The words of the lines that start with "// KEY:".
std::vector<std::string> Directive(const std::string& text, std::string_view key) {
  const std::string lead = std::format("// {}: ", key);
  std::vector<std::string> words;
  for (const std::string& line : base::Split(text, '\n')) {
    if (line.starts_with(lead)) base::Append(words, base::Split(line.substr(lead.size()), ' '));
  }
  return words;
}

Subject OwnSubject(const fs::path& path) {
  const std::string text = base::ReadFile(path, service::kMaxProgramBytes);
  const fs::path main = path.parent_path() / ("main" + path.extension().string());
  return {.program = service::Program::FromFile(path, Directive(text, "flags")),
          .main = fs::exists(main) ? main : "",
          .wrapped = Directive(text, "wrap"),
          .is_shared = Directive(text, "link") == std::vector<std::string>{"shared"},
          .facts = base::Join(Directive(text, "specialize"), ""),
          .targets = Directive(text, "targets"),
          .decisions = Directive(text, "for")};
}

}  // namespace

Subjects::Subjects(const std::vector<std::string>& prefixes) {
  const auto wants = [&](std::string_view source) {
    return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
      return prefix.starts_with(source) || source.starts_with(prefix);
    });
  };
  const auto add = [&](std::vector<std::string> names, double share) {
    std::erase_if(names, [&](const std::string& name) {
      return IsExcluded(name) || std::ranges::none_of(prefixes, [&](const auto& prefix) {
               return name.starts_with(prefix);
             });
    });
    if (names.empty()) return;
    names_.insert(names.begin(), names.end());
    sources_.push_back({names, share, IsOwn(names.front())});
  };
  if (wants("own/")) add(OwnNames(), 0.3);
  if (wants("csmith/")) add(CsmithNames(), 0.06);
  if (wants("gcc/")) {
    gcc_tests_ = FetchGccTests();
    std::vector<std::string> names = GccRunTests(gcc_tests_);
    for (std::string& name : names) name.insert(0, "gcc/");
    add(std::move(names), 0.64);
  }
  if (names_.empty())
    throw base::InputError("no program's name starts with " + base::Join(prefixes, " or "));
}

Subject Subjects::Get(const std::string& name) const {
  const std::string rest = name.substr(name.find('/') + 1);
  if (IsOwn(name)) return OwnSubject(CampaignFile("programs") / rest);
  if (name.starts_with("gcc/")) return {.program = GccProgram(gcc_tests_ / rest)};
  return {.program = datasets::Csmith::Require().Generate(std::stoul(rest), {})};
}

bool IsOwn(std::string_view name) { return name.starts_with("own/"); }

bool IsExcluded(std::string_view name) {
  static const std::vector<std::string> excluded = ExcludedNames();
  return std::ranges::any_of(excluded, [&](const std::string& each) {
    return each.ends_with('/') ? name.starts_with(each) : name == each;
  });
}

fs::path CampaignFile(const fs::path& name) { return PASSGYM_CAMPAIGN_FOLDER / name; }

}  // namespace passgym::campaign
