#include "benchmarks/campaign/gcc_tests.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.h"
#include "datasets/corpus/cache.h"
#include "datasets/corpus/tarballs.h"

namespace passgym::campaign {
namespace {

constexpr std::string_view kIndex = "run-tests.txt";

constexpr auto kSuites = std::to_array<std::string_view>(
    {"gcc.c-torture/execute", "gcc.dg/torture", "gcc.dg/tree-ssa", "gcc.dg/vect", "g++.dg"});

constexpr auto kLanguageFlags = std::to_array<std::string_view>(
    {"-D", "-std=", "-fwrapv", "-fno-strict-", "-fgnu89-inline", "-fsigned-char", "-funsigned-char",
     "-fexceptions", "-fshort-enums", "-fno-builtin", "-fno-elide-constructors"});

// Marks of tests that need a mode that we do not set, a second source, or GCC itself.
constexpr auto kOutOfScope =
    std::to_array<std::string_view>({"-fnon-call-exceptions", "-frounding-math", "-fsignaling-nans",
                                     "-ftrapv", "-fsanitize", "fenv.h", "dg-additional-sources",
                                     "dg-shouldfail", "coro.h", "<coroutine>", "vshuf-main.inc"});

bool IsRunTest(const std::string& name, const std::string& text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  if (std::ranges::any_of(kOutOfScope, has)) return false;
  if (has("dg-do run")) return true;
  // These two suites run a test unless it says otherwise. The tests of built-ins have three files.
  const bool runs_by_default =
      name.starts_with("gcc.c-torture/") || name.starts_with("gcc.dg/vect");
  return runs_by_default && has("main") && !has("dg-do") &&
         name.find("/builtins/") == std::string::npos;
}

std::string IndexOf(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(folder)) {
    if (path.extension() != ".c" && path.extension() != ".C") continue;
    const std::string name = path.lexically_relative(folder);
    if (IsRunTest(name, base::ReadFile(path, service::kMaxProgramBytes))) names.push_back(name);
  }
  std::ranges::sort(names);
  return base::Join(names, "\n");
}

void UnpackSuites(const std::filesystem::path& tarball, const std::filesystem::path& folder,
                  const base::Heartbeat& heartbeat) {
  std::vector<std::string> command = {base::FindExecutable("tar").value_or("tar")};
  base::Append(command,
               {"--extract", "--strip-components=3", "--no-same-owner", "--file", tarball});
  for (const std::string_view suite : kSuites) {
    command.push_back(std::format("gcc-12.2.0/gcc/testsuite/{}", suite));
  }
  const base::RunResult result =
      base::RunProcess(command, {.heartbeat = heartbeat, .directory = folder});
  if (!result.status.ok()) throw base::ToolchainError(result.Complaint("tar"));
}

}  // namespace

std::filesystem::path FetchGccTests() {
  const std::filesystem::path cache = datasets::CacheDirectory();
  std::filesystem::path folder = cache / "campaign/gcc-12.2.0-v1";
  if (std::filesystem::exists(folder)) return folder;
  base::MakeDirectories(folder.parent_path());
  // Debian builds gcc-12-source from this, and unlike that package it stays the same in updates.
  const datasets::CorpusProject gcc = {
      .name = "gcc-12",
      .version = "12.2.0",
      .release = "bookworm",
      .tarball = "gcc-12_12.2.0.orig.tar.gz",
      .sha256 = "b8298be16aeeb96a889c6afed0a8e2241b47452e89cc81fe65ea849d5c740fcb"};
  datasets::LongTask task;
  const base::StagedDirectory outer(base::ScratchBeside(folder));
  datasets::Unpack(
      datasets::Tarballs(cache / "downloads", task).Get(gcc, outer.path() / "download"),
      outer.path(), task.heartbeat());
  task.Describe("unpacking GCC's tests");
  const base::StagedDirectory tests(outer.path() / "tests");
  UnpackSuites(outer.path() / "gcc-12.2.0-dfsg.tar.xz", tests.path(), task.heartbeat());
  tests.Write(kIndex, IndexOf(tests.path()));
  try {
    tests.PublishAs(folder);
  } catch (const std::exception&) {
    if (!std::filesystem::exists(folder)) throw;  // Or another process was faster.
  }
  return folder;
}

std::vector<std::string> GccRunTests(const std::filesystem::path& folder) {
  return base::Split(base::ReadFile(folder / kIndex, service::kMaxProgramBytes), '\n');
}

service::Program GccProgram(const std::filesystem::path& path) {
  // Unlike -w, this also covers the warnings that clang makes errors by default.
  service::Program program{
      .name = path,
      .language = path.extension() == ".C" ? service::Language::kCxx : service::Language::kC,
      .flags = {"-Wno-everything"}};
  for (std::string& line : base::Split(base::ReadFile(path, service::kMaxProgramBytes), '\n')) {
    const bool has_options = line.find("dg-options") != std::string::npos ||
                             line.find("dg-additional-options") != std::string::npos;
    if (!has_options || line.find("target") != std::string::npos) continue;
    std::ranges::replace(line, '"', ' ');
    for (const std::string& word : base::Split(line, ' ')) {
      const auto starts = [&](std::string_view flag) { return word.starts_with(flag); };
      if (std::ranges::any_of(kLanguageFlags, starts)) program.flags.push_back(word);
    }
  }
  return program;
}

}  // namespace passgym::campaign
