#include "datasets/corpus/corpus.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <format>
#include <set>

#include "base/text.h"
#include "datasets/clang_options.h"
#include "datasets/corpus/cache.h"
#include "datasets/corpus/settings.h"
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

// A link has a file and those after it, up to these limits.
constexpr size_t kMostLinkedFiles = 8;
constexpr uintmax_t kMostLinkedBytes = 150'000;

std::vector<CorpusProject> ProjectsIn(int version, std::string_view set) {
  std::vector<CorpusProject> projects;
  std::ranges::copy_if(
      BuiltInProjects(), std::back_inserter(projects), [&](const CorpusProject& project) {
        return project.corpus <= version &&
               (set.empty() || set == project.name || set == NameOf(project.split) ||
                (set == kReference && !project.reference.empty()));
      });
  return projects;
}

std::string SetName(int version, std::string_view set) {
  return std::format("{}{}{}", kCorpusDatasets.at(version), set.empty() ? "" : "/", set);
}

// Cuts it off the name. A file's own name may have that sign too, so any other ending stays.
std::string TakeSetting(std::string& name) {
  const size_t sign = name.rfind('@');
  std::string setting = sign == std::string::npos ? "" : base::Lowercase(name.substr(sign + 1));
  if (!CorpusSetting::IsName(setting)) return "";
  name.erase(sign);
  return setting;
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

// The programs of one project in one version of the corpus.
class ProjectPrograms {
 public:
  using Entry = CachedProject::Entry;

  ProjectPrograms(const CorpusProject& project, const CachedProject& cached, int version,
                  const std::vector<std::string>& more_flags)
      : project_(project),
        cached_(cached),
        label_(project.manifest.empty() ? "dataset://" + SetName(version, project.name)
                                        : project.manifest.string()),
        more_flags_(more_flags) {
    // Only corpus-v0 has training modules.
    const bool has_sources = version > project.corpus && project.split == CorpusSplit::kTrain;
    for (const Entry& entry : cached.entries) {
      if (has_sources ? !IsBitcode(entry) : entry.is_member) members_.push_back(&entry);
    }
  }

  service::Program Named(const std::string& name, const std::string& setting) const {
    const auto entry = std::ranges::find(cached_.entries, name, &Entry::name);
    if (entry == cached_.entries.end()) {
      throw base::InputError(std::format(
          "{0}/{1}: no such program; `passgym dataset list {0}` names them", label_, name));
    }
    return ProgramOf(*entry, CorpusSetting::Parse(setting));
  }

  // Less those that the setting does not suit. No file is in two programs.
  void AddMembers(const std::string& setting, std::vector<service::Program>& programs) const {
    std::set<const Entry*> linked;
    for (const Entry* entry : members_) {
      const CorpusSetting own =
          setting != kMixedSettings ? CorpusSetting::Parse(setting)
          : IsBitcode(*entry)
              ? CorpusSetting()
              : CorpusSetting::Drawn(project_.name + "/" + entry->name, IsHosted(*entry));
      if (linked.contains(entry) || !Suits(*entry, own)) continue;
      programs.push_back(ProgramOf(*entry, own));
      for (const Entry* other : LinkedWith(*entry, own)) linked.insert(other);
    }
  }

 private:
  static bool IsBitcode(const Entry& entry) {
    return service::LanguageOf(entry.file) == service::Language::kBitcode;
  }

  bool IsHosted(const Entry& entry) const {
    const std::string file = (cached_.directory / entry.file).lexically_relative(cached_.sources());
    return service::LanguageOf(file) != service::Language::kC ||
           std::ranges::any_of(project_.hosted, [&](const base::TomlField& pattern) {
             return fnmatch(pattern.Text().c_str(), file.c_str(), 0) == 0;
           });
  }

  bool Suits(const Entry& entry, const CorpusSetting& setting) const {
    return setting.name.empty() ||
           (!IsBitcode(entry) && !(setting.is_bare_metal && IsHosted(entry)));
  }

  std::vector<const Entry*> LinkedWith(const Entry& first, const CorpusSetting& setting) const {
    std::vector<const Entry*> others;
    if (!setting.is_link) return others;
    uintmax_t bytes = fs::file_size(cached_.directory / first.file);
    for (const Entry* entry : members_) {
      if (entry <= &first || !Suits(*entry, setting) ||
          service::LanguageOf(entry->file) != service::LanguageOf(first.file))
        continue;
      bytes += fs::file_size(cached_.directory / entry->file);
      if (bytes > kMostLinkedBytes || others.size() + 1 == kMostLinkedFiles) break;
      others.push_back(entry);
    }
    return others;
  }

  service::Program ProgramOf(const Entry& entry, const CorpusSetting& setting) const {
    const std::string label =
        std::format("{}/{}{}{}", label_, entry.name, setting.name.empty() ? "" : "@", setting.name);
    if (!Suits(entry, setting)) throw base::InputError(label + ": it does not compile that way");
    std::vector<std::string> flags;
    if (!IsBitcode(entry)) flags = SourceFlags(project_, cached_.sources());
    for (const Entry* other : LinkedWith(entry, setting))
      flags.push_back(cached_.directory / other->file);
    base::Append(flags, setting.flags);
    base::Append(flags, more_flags_);
    service::Program program = service::Program::FromFile(cached_.directory / entry.file, flags);
    program.manifest = label;
    return program;
  }

  const CorpusProject& project_;
  const CachedProject& cached_;
  std::string label_;
  const std::vector<std::string>& more_flags_;
  std::vector<const Entry*> members_;
};

}  // namespace

std::vector<DatasetSummary> CorpusDatasets() {
  std::vector<DatasetSummary> datasets;
  const auto add = [&](int version, std::string_view set, std::string_view description) {
    const bool is_cached = std::ranges::all_of(ProjectsIn(version, set), IsCached);
    datasets.push_back(
        {SetName(version, set), std::string(description), is_cached ? "" : "not fetched yet"});
  };
  for (const int version : {0, 1}) {
    if (version == 0) {
      for (const NamedSet& set : kSets) add(version, set.name, set.description);
    } else {
      add(version, "", "Those projects and more, in C, C++ and Rust, as whole files");
      for (const char* split : {"train", "validation", "test"})
        add(version, split, "With @SETTING, for other targets or linked");
    }
    for (const CorpusProject& project : BuiltInProjects()) {
      if (project.corpus != version) continue;
      add(version, project.name,
          std::format("Version {}, in {}; licence: {}", project.version, NameOf(project.split),
                      project.licence));
    }
  }
  return datasets;
}

CorpusName CorpusName::BuiltIn(std::vector<std::string> parts) {
  CorpusName name;
  name.text_ = base::Join(parts, "/");
  name.version_ =
      static_cast<int>(std::ranges::find(kCorpusDatasets, parts[0]) - kCorpusDatasets.begin());
  if (name.version_ > 0) name.setting_ = TakeSetting(parts.back());
  const std::string set = parts.size() < 2 ? "" : base::Lowercase(parts[1]);
  name.projects_ = ProjectsIn(name.version_, set);
  name.is_reference_ = set == kReference;
  if (name.projects_.empty()) {
    throw base::InputError(
        std::format("{}: unknown set or project; choose from {}, {}", name.text_,
                    base::Join(base::Names(std::span(kSets).subspan(1)), ", "),
                    base::Join(base::Names(ProjectsIn(name.version_, "")), ", ")));
  }
  if (parts.size() < 3) return name;
  if (name.projects_[0].name != set) {
    throw base::InputError(std::format("{}: a program's URI names its project, as in dataset://{}",
                                       name.text_, SetName(name.version_, "lua5.4/ldo")));
  }
  name.program_ = base::Join({parts.begin() + 2, parts.end()}, "/");
  return name;
}

std::optional<CorpusName> CorpusName::FromPath(const fs::path& given) {
  std::string text = given;
  const std::string setting = TakeSetting(text);
  const fs::path path = text;
  fs::path manifest = path;
  std::error_code ignored;
  while (!HasManifestExtension(manifest) || !fs::is_regular_file(manifest, ignored)) {
    if (!manifest.has_relative_path()) return std::nullopt;
    manifest = manifest.parent_path();
  }
  const base::TomlField file = base::TomlField::Read(manifest, kMaxManifestBytes);
  if (!file.Find("tarball") && !file.Find("sha256")) return std::nullopt;
  CorpusName name;
  name.text_ = given;
  name.setting_ = setting;
  name.projects_ = {CorpusProject::Read(manifest)};
  if (manifest != path) name.program_ = path.lexically_relative(manifest);
  return name;
}

std::vector<service::Program> CorpusName::Programs(const std::vector<std::string>& flags) const {
  const std::vector<CachedProject> cached = LoadProjects(projects_);
  std::vector<service::Program> programs;
  for (size_t i = 0; i < projects_.size(); ++i) {
    const ProjectPrograms own(projects_[i], cached[i], version_, flags);
    if (is_reference_) {
      for (const std::string& name : projects_[i].reference)
        programs.push_back(own.Named(name, setting_));
    } else if (!program_.empty()) {
      programs.push_back(own.Named(program_, setting_));
    } else {
      own.AddMembers(setting_, programs);
    }
  }
  if (programs.empty()) {
    throw base::InputError(text_ + (setting_.empty() ? ": none of its files has enough code"
                                                     : ": none of its files compiles that way"));
  }
  return programs;
}

service::Program CorpusName::FindProgram(const std::vector<std::string>& flags) const {
  if (!program_.empty()) return Programs(flags).front();
  throw base::InputError(std::format(
      "{0}: a dataset, not one program; `passgym dataset list {0}` names its programs", text_));
}

}  // namespace passgym::datasets
