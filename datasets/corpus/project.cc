#include "datasets/corpus/project.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/files.h"
#include "base/text.h"
#include "datasets/manifest_flags.h"
#include "datasets/manifest_limits.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;

constexpr int kCorpusManifestVersion = 1;
constexpr size_t kSha256Digits = 64;

struct Embedded {
  std::string_view name;
  std::string_view text;
};

constexpr Embedded kManifests[] = {
#include "corpus_projects.inc"
};

struct NamedCorpusSplit {
  std::string_view name;
  CorpusSplit split;
};

constexpr std::array<NamedCorpusSplit, 3> kCorpusSplits = {
    {{"train", CorpusSplit::kTrain},
     {"validation", CorpusSplit::kValidation},
     {"test", CorpusSplit::kTest}}};

// These become names of files, and words on apt's command line.
std::string ReadName(const base::TomlField& field) {
  std::string name = field.Text();
  const auto is_alphanumeric = [](unsigned char c) { return std::isalnum(c) != 0; };
  const auto is_plain = [&](char c) {
    return is_alphanumeric(c) || std::string_view("._+-~").find(c) != std::string_view::npos;
  };
  if (name.empty() || !is_alphanumeric(name[0]) || !std::ranges::all_of(name, is_plain)) {
    field.Refuse("must be a letter or digit, followed by letters, digits and . _ + - ~");
  }
  return name;
}

std::string ReadSha256(const base::TomlField& field) {
  std::string digits = base::Lowercase(base::Trim(field.Text()));
  if (digits.size() != kSha256Digits ||
      digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
    field.Refuse("must be 64 hexadecimal digits, as sha256sum prints them");
  }
  return digits;
}

CorpusProject::Header ReadHeader(const base::TomlField& table) {
  table.AllowOnly({"path", "text"});
  const base::TomlField field = table.Require("path");
  const fs::path path = fs::path(field.Text()).lexically_normal();
  if (!path.has_filename() || path.is_absolute() || *path.begin() == "..") {
    field.Refuse("must name a file inside the project");
  }
  return {path, table.Require("text").Text()};
}

CorpusProject Parse(std::string_view text, const fs::path& path) {
  const base::TomlField file = base::TomlField::Parse(text, path);
  file.CheckFormatVersion(kCorpusManifestVersion);
  file.AllowOnly({"format_version", "package", "version", "release", "tarball", "sha256", "licence",
                  "split", "files", "exclude", "hosted", "flags", "reference", "headers"});
  const base::TomlField split = file.Require("split");
  const std::string split_name = split.Text();
  CorpusProject project{.name = ReadName(file.Require("package")),
                        .version = file.Require("version").Text(),
                        .tarball = ReadName(file.Require("tarball")),
                        .sha256 = ReadSha256(file.Require("sha256")),
                        .licence = file.Require("licence").Text(),
                        .split = split.Blame([&] {
                          return base::FindByName(kCorpusSplits, split_name, "split").split;
                        }),
                        .files = file.Require("files").Items(),
                        .exclude = file.ItemsOf("exclude"),
                        .hosted = file.ItemsOf("hosted"),
                        .digest = base::Digest::Of(text)};
  if (const auto release = file.Find("release")) project.release = ReadName(*release);
  if (project.IsCrate()) {
    for (const base::TomlField& flag : file.ItemsOf("flags")) project.flags.push_back(flag.Text());
  } else if (const auto flags = file.Find("flags")) {
    project.flags = ReadCompileFlags(*flags, "");
  }
  for (const base::TomlField& name : file.ItemsOf("reference"))
    project.reference.push_back(name.Text());
  for (const base::TomlField& table : file.ItemsOf("headers")) {
    project.headers.push_back(ReadHeader(table));
  }
  return project;
}

}  // namespace

CorpusProject CorpusProject::Read(const fs::path& manifest) {
  CorpusProject project = Parse(base::ReadFile(manifest, kMaxManifestBytes), manifest);
  project.manifest = manifest;
  return project;
}

const std::vector<CorpusProject>& BuiltInProjects() {
  // Never destroyed: a daemon thread may still ask while the process exits.
  static const auto& projects = *[] {
    auto* all = new std::vector<CorpusProject>();
    for (const Embedded& manifest : kManifests) {
      all->push_back(Parse(manifest.text, manifest.name));
      all->back().corpus = manifest.name.starts_with("projects-v1/") ? 1 : 0;
    }
    std::ranges::sort(*all, {}, &CorpusProject::name);
    return all;
  }();
  return projects;
}

std::string_view NameOf(CorpusSplit split) {
  return std::ranges::find(kCorpusSplits, split, &NamedCorpusSplit::split)->name;
}

}  // namespace passgym::datasets
