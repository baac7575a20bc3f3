#include "datasets/corpus/cache.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <format>
#include <map>
#include <set>
#include <thread>

#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "datasets/corpus/tarballs.h"
#include "datasets/long_task.h"
#include "datasets/modules.h"
#include "service/client/installation.h"

namespace passgym::datasets {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CachedProject::Entry, name, file, is_member)

namespace {

namespace fs = std::filesystem;
using Entry = CachedProject::Entry;

// Part of each directory's name. Raise it when the layout or the splitting changes.
constexpr int kFormatVersion = 1;
constexpr size_t kMaxIndexBytes = size_t{256} << 20;

// Headers are read as at -Oz, but functions get no attributes for size: the objective adds those.
const std::vector<std::string> kLevelForEveryGoal = {"-O3", "-D__OPTIMIZE_SIZE__"};

fs::path DirectoryOf(const CorpusProject& project) {
  return CacheDirectory() / "corpus" /
         std::format("{}-v{}-llvm{}-{:.12}", project.name, kFormatVersion,
                     service::LlvmMajorVersion(), project.digest.Hex());
}

// Held while a project is built.
class BuildLock {
 public:
  BuildLock(const fs::path& path, LongTask& task) {
    const auto refuse = [&](int error) {
      throw base::ToolchainError(
          std::format("{}: cannot write: {}; set PASSGYM_CACHE to another place",
                      path.parent_path().string(), std::strerror(error)));
    };
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    if (error) refuse(error.value());
    file_ = base::Fd(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    while (file_.get() < 0 || flock(file_.get(), LOCK_EX | LOCK_NB) < 0) {
      if (errno != EWOULDBLOCK) refuse(errno);
      task.Describe("waiting for another passgym");
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  // Closing is not enough if another thread has forked meanwhile.
  ~BuildLock() { flock(file_.get(), LOCK_UN); }

 private:
  base::Fd file_;
};

std::set<std::string> Matching(const std::vector<base::TomlField>& patterns,
                               const fs::path& sources) {
  std::vector<std::string> all;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(sources)) {
    const std::optional<service::Language> language = service::LanguageOf(entry);
    if (entry.is_regular_file() &&
        (language == service::Language::kC || language == service::Language::kCxx)) {
      all.push_back(entry.path().lexically_relative(sources));
    }
  }
  std::set<std::string> files;
  for (const base::TomlField& field : patterns) {
    const std::string pattern = field.Text();
    const auto matches = [&](const std::string& file) {
      return fnmatch(pattern.c_str(), file.c_str(), 0) == 0;
    };
    if (std::ranges::none_of(all, matches)) {
      field.Refuse("matches no C or C++ file inside the tarball's top directory");
    }
    std::ranges::copy_if(all, std::inserter(files, files.end()), matches);
  }
  return files;
}

// The file's stem if no other has it, or else as much of its path as it takes.
std::vector<std::string> ProgramNames(const std::vector<std::string>& files) {
  const auto stem = [](const fs::path& file) { return file.stem().string(); };
  const auto path = [](fs::path file) { return file.replace_extension().string(); };
  std::multiset<std::string> stems;
  std::multiset<std::string> paths;
  for (const std::string& file : files) {
    stems.insert(stem(file));
    paths.insert(path(file));
  }
  std::vector<std::string> names;
  for (const std::string& file : files) {
    const std::string longer = paths.count(path(file)) == 1 ? path(file) : file;
    names.push_back(stems.count(stem(file)) == 1 ? stem(file) : longer);
  }
  return names;
}

std::vector<Entry> Compile(const CorpusProject& project, const CachedProject& staged,
                           LongTask& task) {
  std::vector<std::string> files;
  std::ranges::set_difference(Matching(project.files, staged.sources()),
                              Matching(project.exclude, staged.sources()),
                              std::back_inserter(files));
  const std::vector<std::string> names = ProgramNames(files);
  const fs::path modules = staged.directory / "modules";
  const bool is_training = project.split == CorpusSplit::kTrain;
  std::vector<Entry> entries(files.size());
  std::vector<std::vector<SplitModule>> pieces(files.size());
  task.Describe("compiling " + project.name);
  task.ForEach(files.size(), [&](size_t i, const base::Heartbeat& heartbeat) {
    entries[i] = {names[i], (staged.sources() / files[i]).lexically_relative(staged.directory),
                  true};
    // Compiling these would take half an hour. Their manifests name only files that have code.
    if (project.corpus > 0) return;
    const std::string bitcode =
        CompileToBitcode(service::Program::FromFile(files[i], project.flags),
                         is_training ? kLevelForEveryGoal : std::vector<std::string>{"-Oz"},
                         staged.sources(), heartbeat);
    entries[i].is_member = !is_training && CountInstructions(bitcode, heartbeat) > 0;
    if (is_training) pieces[i] = SplitBitcode(bitcode, modules / names[i], heartbeat);
  });

  std::set<std::string> shapes;
  for (const std::vector<SplitModule>& of_file : pieces) {
    for (const SplitModule& module : of_file) {
      if (shapes.insert(module.shape).second) {
        entries.push_back({module.file.lexically_relative(modules),
                           module.file.lexically_relative(staged.directory), true});
      } else {
        fs::remove(module.file);
      }
    }
  }
  return entries;
}

Entry CompileCrate(const CorpusProject& project, const CachedProject& staged, LongTask& task) {
  task.Describe("compiling " + project.name);
  const Entry entry{"crate", "crate.bc", true};
  base::WriteFileAtomically(staged.directory / entry.file,
                            CrateToBitcode(project.files.front().Text(), project.flags,
                                           staged.sources(), task.heartbeat()));
  return entry;
}

void Build(const CorpusProject& project, Tarballs& tarballs, LongTask& task) {
  const std::string directory = DirectoryOf(project);
  const BuildLock lock(directory + ".lock", task);
  if (IsCached(project)) return;
  // Whatever a killed process left here goes first.
  const base::StagedDirectory stage(directory + ".partial");
  const CachedProject staged{.directory = stage.path()};
  const fs::path tarball = tarballs.Get(project, stage.path() / "download");
  task.Describe("unpacking " + project.name);
  Unpack(tarball, staged.sources(), task.heartbeat());
  for (const CorpusProject::Header& header : project.headers) {
    stage.Write(staged.sources() / header.path, header.text);
  }
  const std::vector<Entry> entries = project.IsCrate()
                                         ? std::vector{CompileCrate(project, staged, task)}
                                         : Compile(project, staged, task);
  nlohmann::json index = {{"format_version", kFormatVersion}, {"entries", entries}};
  for (const Entry& entry : entries)
    index["bytes"][entry.file] = fs::file_size(stage.path() / entry.file);
  stage.Write("index.json", index.dump());
  stage.PublishAs(directory);
}

CachedProject ReadIndex(const fs::path& directory) {
  try {
    const auto index =
        nlohmann::json::parse(base::ReadFile(directory / "index.json", kMaxIndexBytes));
    const auto entries = index.at("entries").get<std::vector<Entry>>();
    if (entries.empty()) throw base::Error("it lists no file");
    // Earlier releases noted no sizes.
    for (const auto& [file, bytes] : index.value("bytes", std::map<std::string, uintmax_t>())) {
      if (fs::file_size(directory / file) != bytes) throw base::Error(file + " has changed");
    }
    return {directory, entries};
  } catch (const std::exception& error) {
    throw base::ToolchainError(
        std::format("{} is damaged; remove it, and it will be made again ({})", directory.string(),
                    error.what()));
  }
}

}  // namespace

fs::path CacheDirectory() {
  for (const auto& [variable, below] : {std::pair("PASSGYM_CACHE", ""),
                                        {"XDG_CACHE_HOME", "passgym"},
                                        {"HOME", ".cache/passgym"}}) {
    if (const std::string value = base::EnvironmentVariable(variable); !value.empty())
      return fs::absolute(value) / below;
  }
  throw base::ToolchainError("there is no home directory for the cache; set PASSGYM_CACHE");
}

bool IsCached(const CorpusProject& project) {
  std::error_code ignored;
  return fs::exists(DirectoryOf(project), ignored);
}

std::vector<CachedProject> LoadProjects(const std::vector<CorpusProject>& projects) {
  if (const size_t missing = std::ranges::count_if(projects, std::not_fn(IsCached)); missing > 0) {
    LongTask task(missing);
    Tarballs tarballs(CacheDirectory() / "downloads", task);
    for (const CorpusProject& project : projects) {
      if (IsCached(project)) continue;
      Build(project, tarballs, task);
      task.FinishPart();
    }
  }
  std::vector<CachedProject> cached;
  cached.reserve(projects.size());
  for (const CorpusProject& project : projects) cached.push_back(ReadIndex(DirectoryOf(project)));
  return cached;
}

}  // namespace passgym::datasets
