#include "datasets/corpus/tarballs.h"

#include <format>
#include <set>
#include <utility>

#include "base/text.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;

class ToolFailure : public base::ToolchainError {
 public:
  using base::ToolchainError::ToolchainError;
};

std::string RunTool(std::vector<std::string> argv, const base::RunOptions& options) {
  const std::string name = argv[0];
  const std::optional<std::string> path = base::FindExecutable(name);
  if (!path) throw ToolFailure(name + " was not found");
  argv[0] = *path;
  base::RunResult result = base::RunProcess(argv, options);
  if (result.status.ok()) return std::move(result.out);
  throw ToolFailure(result.Complaint(name));
}

// `targets` has a line "RELEASE URI FILE:LINE" for each of apt's sources. Those of third parties
// have files of their own, and those for updates a dash in their release.
std::string SourceList(const std::string& targets, const std::string& release) {
  std::set<std::string> lines;
  for (const std::string& line : base::Split(targets, '\n')) {
    const std::vector<std::string> words = base::Split(line, ' ');
    const std::string file = fs::path(line.substr(0, line.rfind(':'))).filename();
    if (words.size() < 3 || words[0].find('-') != std::string::npos) continue;
    if (file != "sources.list" && file != "debian.sources") continue;
    // The manifest's checksum vouches for the tarball, even where the release's key is missing.
    lines.insert(std::format("deb-src [trusted=yes] {} {} main\n", words[1], release));
  }
  if (lines.empty()) throw ToolFailure("apt has no Debian archive among its sources");
  return base::Join({lines.begin(), lines.end()}, "");
}

std::string ByHand(const CorpusProject& project, const fs::path& place) {
  const std::string origin =
      project.release.empty()
          ? ""
          : std::format(", from the source package {} of Debian {} (pool/main/{}/{} on any mirror)",
                        project.name, project.release,
                        project.name.substr(0, project.name.starts_with("lib") ? 4 : 1),
                        project.name);
  return std::format(
      "To provide it by hand, get {}{}, and save it as\n  {}\nIts SHA-256 must be {}",
      project.tarball, origin, place.string(), project.sha256);
}

}  // namespace

Tarballs::Tarballs(fs::path downloads, LongTask& task)
    : downloads_(std::move(downloads)), task_(task) {}

fs::path Tarballs::Get(const CorpusProject& project, const fs::path& scratch) {
  base::MakeDirectories(downloads_);
  const fs::path beside = fs::path(project.manifest).replace_filename(project.tarball);
  fs::path place =
      !project.manifest.empty() && fs::exists(beside) ? beside : downloads_ / project.tarball;
  const auto verify = [&](const fs::path& file, const std::string& what, std::string_view advice) {
    if (const std::string sum = Sha256Of(file); sum != project.sha256) {
      throw ToolFailure(std::format("{} has the wrong SHA-256, {}{}", what, sum, advice));
    }
  };
  try {
    if (fs::exists(place)) {
      verify(place, place.string(), place == beside ? "" : "; remove it to have it fetched again");
    } else {
      const base::StagedDirectory download(scratch);
      Download(project, download.path());
      verify(download.path() / project.tarball, "the download", "");
      fs::rename(download.path() / project.tarball, place);
    }
  } catch (const ToolFailure& failure) {
    throw base::ToolchainError(std::format("cannot get the sources of {} {}: {}\n{}", project.name,
                                           project.version, failure.what(),
                                           ByHand(project, place)));
  }
  return place;
}

void Tarballs::Download(const CorpusProject& project, const fs::path& directory) {
  if (project.release.empty()) throw ToolFailure("its manifest names no Debian release");
  task_.Describe("downloading " + project.name);
  std::vector<std::string> args = OptionsFor(project.release);
  base::Append(args, {"source", "--download-only", "--tar-only", "--only-source", project.name});
  RunApt(args, directory);
  if (!fs::exists(directory / project.tarball)) {
    throw ToolFailure("Debian's package is now of another version");
  }
}

const std::vector<std::string>& Tarballs::OptionsFor(const std::string& release) {
  std::vector<std::string>& options = options_by_release_[release];
  if (!options.empty()) return options;
  const std::string targets = RunApt(
      {"indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI) $(SOURCESENTRY)"},
      "");
  const fs::path list = lists_.Write(release + "/sources.list", SourceList(targets, release));
  const fs::path lists = list.parent_path() / "lists";
  base::MakeDirectories(lists / "partial");
  options = {"-oDir::Etc::SourceList=" + list.string(), "-oDir::Etc::SourceParts=/dev/null",
             "-oDir::State::Lists=" + lists.string(),
             "-oDir::Cache::pkgcache=", "-oDir::Cache::srcpkgcache="};
  std::vector<std::string> args = options;
  base::Append(args, {"-oAPT::Update::Error-Mode=any", "update"});
  RunApt(args, "");
  return options;
}

std::string Tarballs::RunApt(const std::vector<std::string>& args, const fs::path& directory) {
  // The system's proxies still apply, but not what it set up for its own lists.
  const fs::path config = lists_.Write("apt.conf",
                                       "#clear APT::Update;\n#clear APT::Default-Release;\n"
                                       "#clear AptCli::Hooks;\n#clear Binary::apt-get::APT;\n");
  std::vector<std::string> argv = {"apt-get", "--config-file=" + config.string()};
  base::Append(argv, args);
  return RunTool(argv, {.heartbeat = task_.heartbeat(), .directory = directory});
}

std::string Tarballs::Sha256Of(const fs::path& file) {
  // With --zero, no odd character in the name puts a backslash before the sum.
  const std::string line =
      RunTool({"sha256sum", "--zero", fs::absolute(file)}, {.heartbeat = task_.heartbeat()});
  return line.substr(0, line.find(' '));
}

void Unpack(const fs::path& tarball, const fs::path& directory, const base::Heartbeat& heartbeat) {
  base::MakeDirectories(directory);
  RunTool({"tar", "--extract", "--strip-components=1", "--no-same-owner", "--file",
           fs::absolute(tarball)},
          {.heartbeat = heartbeat, .directory = directory});
}

}  // namespace passgym::datasets
