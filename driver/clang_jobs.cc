#include "driver/clang_jobs.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <ranges>

#include "base/text.h"
#include "service/client/clang.h"

namespace passgym::driver {
namespace {

using Words = std::vector<std::string>;

constexpr auto kActions =
    std::to_array<std::string_view>({"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"});

// The place of the word after the last `flag`, or 0.
size_t PlaceAfter(const Words& argv, std::string_view flag) {
  for (size_t place = argv.size(); place-- > 1;) {
    if (argv[place - 1] == flag) return place;
  }
  return 0;
}

size_t InputPlace(const Words& argv) { return PlaceAfter(argv, "-x") + 1; }

bool NamesInput(const Words& argv) {
  return PlaceAfter(argv, "-x") > 0 && InputPlace(argv) < argv.size();
}

// The header of that name, as Meson keeps it elsewhere, or else empty. When clang only
// preprocesses, it includes the header in place of the precompiled file.
std::string SourceOfPrecompiled(const std::string& clang, const std::filesystem::path& file) {
  const base::RunResult result =
      base::RunProcess({clang, "-cc1", "-E", "-include-pch", file, "-x", "c", "/dev/null"});
  for (const std::string& line : base::Split(result.out, '\n')) {
    const Words words = base::SplitQuoted(line);
    if (words.size() > 2 && words[0] == "#" &&
        std::filesystem::path(words[2]).filename() == file.stem())
      return words[2];
  }
  return "";
}

}  // namespace

bool ClangJob::Has(std::string_view arg) const { return std::ranges::count(argv, arg) > 0; }

Words ClangJob::ValuesOf(std::string_view flag) const {
  Words values;
  for (size_t i = 1; i < argv.size(); ++i) {
    if (argv[i - 1] == flag) values.push_back(argv[i]);
  }
  return values;
}

bool ClangJob::Optimises() const {
  const auto has = [this](std::string_view arg) { return Has(arg); };
  const auto is_after_lto = [](const std::string& arg) {
    return arg.starts_with("-fthinlto-index");
  };
  return argv.size() > 2 && argv[1] == "-cc1" && std::ranges::any_of(kActions, has) &&
         NamesInput(argv) && !Has("-disable-llvm-passes") &&
         std::ranges::none_of(argv, is_after_lto);
}

bool ClangJob::Links() const {
  // Such as ld, ld.lld, lld-22, wasm-ld or arm-none-eabi-ld.bfd.
  const std::string name = "-" + std::filesystem::path(argv[0]).filename().string();
  return (name.find("-ld") != name.npos || name.find("-lld") != name.npos ||
          name.find("mold") != name.npos) &&
         !Output().empty();
}

bool ClangJob::WritesIr() const { return Has("-emit-llvm") || Has("-emit-llvm-bc"); }

bool ClangJob::ReadsStandardInput() const {
  const bool ends_in_dash = argv.back() == "-" && PlaceAfter(argv, "-o") + 1 != argv.size();
  return ends_in_dash || Has("/dev/stdin") || Has("/dev/fd/0") || Has("/proc/self/fd/0");
}

std::string ClangJob::Level() const {
  for (const std::string& arg : argv | std::views::reverse) {
    if (arg.starts_with("-O") && (arg.size() <= 3 || arg == "-Ofast")) return arg;
  }
  return "";
}

bool ClangJob::ReadsIr() const { return argv[InputPlace(argv) - 1] == "ir"; }

const std::string& ClangJob::Input() const { return argv[InputPlace(argv)]; }

Words ClangJob::InputArgs() const { return {"-x", argv[InputPlace(argv) - 1], Input()}; }

Words ClangJob::ArgsFor(const std::string& action) const {
  const size_t input = InputPlace(argv);
  const size_t output = PlaceAfter(argv, "-o");
  Words args;
  for (size_t i = 2; i < argv.size(); ++i) {
    const bool names_file = (i + 2 >= input && i <= input) || i + 1 == output || i == output;
    if (names_file || argv[i].starts_with("-flto")) continue;
    args.push_back(std::ranges::count(kActions, argv[i]) > 0 ? action : argv[i]);
  }
  return args;
}

std::string ClangJob::Output() const {
  const size_t place = PlaceAfter(argv, "-o");
  return place == 0 ? "" : argv[place];
}

std::string JobList::SourceOf(size_t job) const {
  std::string file = jobs[job].Input();
  while (job-- > 0) {
    if (file != "-" && jobs[job].Output() == file && NamesInput(jobs[job].argv))
      file = jobs[job].Input();
  }
  return file;
}

std::string JobList::ProductOf(size_t job) const {
  std::string file = jobs[job].Output();
  while (++job < jobs.size()) {
    if (jobs[job].Has(file) && !jobs[job].Output().empty()) file = jobs[job].Output();
  }
  return file;
}

JobList JobList::Printed(const std::string& log) {
  service::Clang::Log read = service::Clang::ReadLog(log);
  JobList list{.banner = log, .warnings = std::move(read.warnings)};
  for (Words& argv : read.commands) list.jobs.push_back({std::move(argv)});
  return list;
}

JobList ListJobs(const Words& command) {
  // Before every flag, or a last one that lacks its value would take it, and clang would compile.
  Words argv = command;
  const auto may_be_flag = [](const std::string& word) {
    return word.starts_with('-') || word.starts_with('@');
  };
  argv.insert(std::find_if(argv.begin() + 1, argv.end(), may_be_flag), "-###");
  const base::RunResult result = base::RunProcess(argv);
  return result.status.ok() ? JobList::Printed(result.err) : JobList{.banner = result.err};
}

ClangJob JobWithFlags(const Words& command, const Words& flags, const JobList& list, size_t job) {
  const JobList other = ListJobs(WithFlags(command, flags));
  if (other.jobs.empty()) throw base::InputError(base::FirstError(other.banner));
  if (other.jobs.size() != list.jobs.size() || !other.jobs[job].Optimises())
    throw base::InputError("clang would run other jobs with " + base::ShellCommand(flags));
  // Temporary files have other names each time.
  Words argv = other.jobs[job].argv;
  argv[InputPlace(argv)] = list.jobs[job].Input();
  if (const size_t place = PlaceAfter(argv, "-o")) argv[place] = list.jobs[job].Output();
  return {argv};
}

Words FlagsToReadHeaderText(const ClangJob& job) {
  const size_t place = PlaceAfter(job.argv, "-include-pch");
  if (place == 0) return {};
  std::string header = std::filesystem::path(job.argv[place]).replace_extension();
  Words flags = {"-Xclang", "-include-pch", "-Xclang", ""};
  if (job.Has(header)) return flags;
  if (!std::filesystem::exists(header)) header = SourceOfPrecompiled(job.argv[0], job.argv[place]);
  // It has to come first.
  if (job.Has("-include") || !std::filesystem::path(header).has_extension() ||
      !std::filesystem::exists(header))
    throw base::InputError(job.argv[place] + " was precompiled at another -O level");
  base::Append(flags, {"-Xclang", "-include", "-Xclang", header});
  return flags;
}

Words WithFlags(Words command, const Words& flags) {
  command.insert(std::ranges::find(command, "--"), flags.begin(), flags.end());
  return command;
}

}  // namespace passgym::driver
