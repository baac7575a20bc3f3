#include "datasets/corpus/corpus.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/text.h"
#include "datasets/clang_options.h"
#include "datasets/corpus/cache.h"
#include "datasets/manifest.h"
#include "datasets/manifest_limits.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;

struct NamedSet {
  std::string_view name;
  std::string_view description;
};

constexpr std::string_view kReference = "reference";
constexpr auto kSets = std::to_array<NamedSet>(
    {{"", "Real C and C++ of every project"},
     {"train", "Small files, and single functions of large ones, as bitcode"},
     {"validation", "Whole files, to make choices on"},
     {"test", "Whole files, to report on"},
     {kReference, "The 15 test files of the benchmarks"}});

std::vector<CorpusProject> ProjectsIn(std::string_view set) {
  std::vector<CorpusProject> projects;
  std::ranges::copy_if(
      BuiltInProjects(), std::back_inserter(projects), [&](const CorpusProject& project) {
        return set.empty() || set == project.name || set == NameOf(project.split) ||
               (set == kReference && !project.reference.empty());
      });
  return projects;
}

std::string SetName(std::string_view set) {
  return std::format("{}{}{}", kCorpusDataset, set.empty() ? "" : "/", set);
}

std::string LabelOf(const CorpusProject& project) {
  return project.manifest.empty() ? "dataset://" + SetName(project.name)
                                  : project.manifest.string();
}

std::vector<std::string> SourceFlags(const CorpusProject& project, const fs::path& sources) {
  if (sources.native().find('=') != std::string::npos) {
    throw base::ToolchainError(
        sources.string() +
        ": clang cannot keep a path with = out of its objects; set PASSGYM_CACHE");
  }
  // Otherwise __FILE__ would make sizes depend on where the cache is.
  std::vector<std::string> flags = {"-w", std::format("-ffile-prefix-map={}/=", sources.string())};
  for (const Option& option : OptionsIn(project.flags)) {
    base::Append(flags, RebaseOption(option, sources));
  }
  return flags;
}

service::Program ProgramOf(const CorpusProject& project, const CachedProject& cached,
                           const CachedProject::Entry& entry,
                           const std::vector<std::string>& more_flags) {
  std::vector<std::string> flags;
  if (service::LanguageOf(entry.file) != service::Language::kBitcode)
    flags = SourceFlags(project, cached.sources());
  base::Append(flags, more_flags);
  service::Program program = service::Program::FromFile(cached.directory / entry.file, flags);
  program.manifest = LabelOf(project) + "/" + entry.name;
  return program;
}

const CachedProject::Entry& FindEntry(const CorpusProject& project, const CachedProject& cached,
                                      const std::string& name) {
  const auto entry = std::ranges::find(cached.entries, name, &CachedProject::Entry::name);
  if (entry != cached.entries.end()) return *entry;
  throw base::InputError(std::format(
      "{0}/{1}: no such program; `passgym dataset list {0}` names them", LabelOf(project), name));
}

}  // namespace

std::vector<DatasetSummary> CorpusDatasets() {
  std::vector<DatasetSummary> datasets;
  const auto add = [&](std::string_view set, const std::string& description) {
    const bool is_cached = std::ranges::all_of(ProjectsIn(set), IsCached);
    datasets.push_back({SetName(set), description, is_cached ? "" : "not fetched yet"});
  };
  for (const NamedSet& set : kSets) add(set.name, std::string(set.description));
  for (const CorpusProject& project : BuiltInProjects()) {
    add(project.name, std::format("Version {}, in {}; licence: {}", project.version,
                                  NameOf(project.split), project.licence));
  }
  return datasets;
}

CorpusName CorpusName::BuiltIn(const std::vector<std::string>& parts) {
  const std::string set = parts.empty() ? "" : base::Lowercase(parts[0]);
  CorpusName name;
  name.text_ = SetName(base::Join(parts, "/"));
  name.projects_ = ProjectsIn(set);
  name.is_reference_ = set == kReference;
  if (name.projects_.empty()) {
    throw base::InputError(std::format("{}: unknown set or project; choose from {}, {}", name.text_,
                                       base::Join(base::Names(std::span(kSets).subspan(1)), ", "),
                                       base::Join(base::Names(BuiltInProjects()), ", ")));
  }
  if (parts.size() < 2) return name;
  if (name.projects_[0].name != set) {
    throw base::InputError(std::format("{}: a program's URI names its project, as in dataset://{}",
                                       name.text_, SetName("lua5.4/ldo")));
  }
  name.program_ = base::Join({parts.begin() + 1, parts.end()}, "/");
  return name;
}

std::optional<CorpusName> CorpusName::FromPath(const fs::path& path) {
  fs::path manifest = path;
  std::error_code ignored;
  while (!HasManifestExtension(manifest) || !fs::is_regular_file(manifest, ignored)) {
    if (!manifest.has_relative_path()) return std::nullopt;
    manifest = manifest.parent_path();
  }
  const base::TomlField file = base::TomlField::Read(manifest, kMaxManifestBytes);
  if (!file.Find("tarball") && !file.Find("sha256")) return std::nullopt;
  CorpusName name;
  name.text_ = path;
  name.projects_ = {CorpusProject::Read(manifest)};
  if (manifest != path) name.program_ = path.lexically_relative(manifest);
  return name;
}

std::vector<service::Program> CorpusName::Programs(const std::vector<std::string>& flags) const {
  const std::vector<CachedProject> cached = LoadProjects(projects_);
  std::vector<service::Program> programs;
  for (size_t i = 0; i < projects_.size(); ++i) {
    const CorpusProject& project = projects_[i];
    const auto add = [&](const CachedProject::Entry& entry) {
      programs.push_back(ProgramOf(project, cached[i], entry, flags));
    };
    if (is_reference_) {
      for (const std::string& name : project.reference) add(FindEntry(project, cached[i], name));
    } else if (!program_.empty()) {
      add(FindEntry(project, cached[i], program_));
    } else {
      for (const CachedProject::Entry& entry : cached[i].entries) {
        if (entry.is_member) add(entry);
      }
    }
  }
  if (programs.empty()) throw base::InputError(text_ + ": none of its files has enough code");
  return programs;
}

service::Program CorpusName::FindProgram(const std::vector<std::string>& flags) const {
  if (!program_.empty()) return Programs(flags).front();
  throw base::InputError(std::format(
      "{0}: a dataset, not one program; `passgym dataset list {0}` names its programs", text_));
}

}  // namespace passgym::datasets
