#include "service/client/lto.h"

#include <array>
#include <format>
#include <ranges>

#include "base/text.h"
#include "plan/own_steps.h"
#include "service/api/linked_functions.h"
#include "service/client/clang.h"
#include "service/client/installation.h"
#include "service/client/lld.h"

namespace passgym::service {
namespace {

using Args = std::vector<std::string>;

constexpr size_t kMaxLinkedBytes = size_t{1} << 30;

constexpr auto kLtoFlags = std::to_array<std::string_view>(
    {"-flto", "-fno-lto", "-fwhole-program-vtables", "-fvirtual-function-elimination",
     "-ffat-lto-objects", "-fsplit-lto-unit", "-funified-lto"});

bool IsLtoFlag(const std::string& flag) {
  return std::ranges::any_of(kLtoFlags, [&](auto lead) { return flag.starts_with(lead); });
}

Args ForLinker(const Args& words) {
  Args args;
  for (const std::string& word : words) base::Append(args, {"-Xlinker", word});
  return args;
}

// The user's script has no place for the section that records frames.
Args ForRecordedFrames(const Args& llvm_options) {
  if (std::ranges::count(llvm_options, kRecordFrames) == 0) return {};
  return ForLinker({"--orphan-handling=place"});
}

// Clang's flags for a link with these passes.
Args WithPasses(const Unit& unit, const std::string& passes, const Args& llvm_options) {
  Args flags = ForLinker(PassesForLinker(passes, llvm_options));
  if (unit.IsWasm()) flags.push_back("-fuse-ld=" + WasmLinkerWithPasses());
  return flags;
}

// For compiling and linking alike. The user's choice of a linker comes later, and so wins.
Args StockFlags(const Unit& unit) {
  Args flags = {"-fuse-ld=lld", "-Qunused-arguments"};
  base::Append(flags, unit.clang_flags);
  std::ranges::copy_if(unit.program.flags, std::back_inserter(flags), IsLtoFlag);
  return flags;
}

// Only full LTO merges the modules. Guards keep what the user's own level has, if that is another.
Args MergingFlags(const Unit& unit) {
  Args flags = StockFlags(unit);
  if (unit.program.Lto() == LtoKind::kThin) flags.emplace_back("-flto=full");
  if (unit.HasOtherLevel()) {
    const std::string reference = plan::ProtectParameters(unit.ReferenceLevel(), true);
    base::Append(flags, {"-Xclang", "-fpass-plugin=" + PluginPath(), "-Xclang", "-mllvm", "-Xclang",
                         "-passgym-reference=" + reference});
  }
  return flags;
}

Args SourceArgs(const Program& part) {
  const char* language = part.IsIr() ? "ir" : part.language == Language::kC ? "c" : "c++";
  return {"-x", language, part.text ? "-" : part.name};
}

// The words that stand for each source in a command.
using Inputs = std::vector<Args>;

Inputs SourcesOf(const Program& program) {
  Inputs sources;
  for (const Program& part : program.Parts())
    base::Append(sources.emplace_back(SourceArgs(part)), {"-x", "none"});
  return sources;
}

// Order matters to a linker. A source that the link flags name takes its place among them.
Args LinkArgs(const Unit& unit, const Inputs& inputs, const Args& flags, const Args& more,
              const std::filesystem::path& output) {
  const Program& program = unit.program;
  const std::vector<Program> parts = program.Parts();
  Args args = flags;
  if (std::ranges::count(parts, Language::kCxx, &Program::language) > 0)
    args.emplace_back("--driver-mode=g++");
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (std::ranges::count(program.link_flags, parts[i].name) == 0) base::Append(args, inputs[i]);
  }
  for (const std::string& word : program.link_flags) {
    const auto part = std::ranges::find(parts, word, &Program::name);
    base::Append(args, part != parts.end() ? inputs.at(part - parts.begin()) : Args{word});
  }
  base::Append(args, more);
  if (program.main) args.emplace_back("-lm");  // As for any program that is run.
  base::Append(args, {"-o", output});
  return args;
}

std::string PassesIn(const std::string& printed, const Unit& unit) {
  constexpr std::string_view kLead = "pipeline-passes: ";
  const size_t lead = printed.find(kLead);
  if (lead == printed.npos)
    throw base::InputError(unit.program.Label() + ": with these flags the linker runs no passes");
  const size_t start = lead + kLead.size();
  return Clang::WithoutDefaultParameters(printed.substr(start, printed.find('\n', start) - start));
}

// The link's objects on the disk, for as long as this lives.
class LinkJob {
 public:
  LinkJob(const Unit& unit, const Link& link, const ServiceOptions& options)
      : unit_(unit), link_(link), options_(options) {
    for (const std::string& object : link.objects)
      objects_.push_back({scratch_.Write(std::format("{}.o", objects_.size()), object)});
  }

  // The linker's own command.
  Args Command() const {
    Args argv = {Clang::Find().path(), "-###"};
    base::Append(argv, LinkArgs(unit_, objects_, MergingFlags(unit_), {}, Output()));
    const base::RunResult result = base::RunProcess(argv, {.directory = link_.directory});
    const Clang::Log log = Clang::ReadLog(result.err);
    // Clang may run wasm-opt afterwards.
    for (const Args& job : log.commands | std::views::reverse) {
      if (result.status.ok() && !job.front().ends_with("wasm-opt")) return job;
    }
    throw base::InputError(std::format("{}: clang cannot link it: {}", unit_.program.Label(),
                                       base::FirstError(result.err)));
  }

  // These return what the linker prints. `more` are flags for clang.
  std::string Run(const Args& more, std::string_view input = {}) const {
    return Run(objects_, MergingFlags(unit_), more, input);
  }
  std::string RunFromSources() const {
    return Run(SourcesOf(unit_.program), StockFlags(unit_), {}, unit_.program.text.value_or(""));
  }

  // Runs the stock link, and adds the files that it read. Returns the linker's own passes.
  std::string RunAndList(Args& files) const {
    Args words = {"--mllvm=-print-pipeline-passes"};
    if (unit_.IsWasm()) words.emplace_back("--trace");
    const std::string printed = Run(ForLinker(words));
    Args inputs = unit_.program.link_flags;
    if (unit_.IsWasm()) {
      for (const std::string& line : base::Split(printed, '\n'))
        inputs.push_back(line.ends_with(')') ? line.substr(0, line.rfind('(')) : line);
    } else {
      // After the first rule, each input has an empty one.
      const std::string rules = base::ReadFile(Listed(), kMaxLinkedBytes);
      base::Append(inputs, Clang::PrerequisitesIn(rules.substr(0, rules.find("\n\n"))));
    }
    for (const std::string& input : inputs) {
      // An assembly source has become a temporary object by now.
      const std::filesystem::path file = std::filesystem::path(link_.directory) / input;
      if (std::error_code absent; std::filesystem::is_regular_file(file, absent) &&
                                  !base::IsInside(file, Listed().parent_path()))
        files.push_back(file);
    }
    return PassesIn(printed, unit_);
  }

  std::string File() const { return base::ReadFile(Output(), kMaxLinkedBytes); }

 private:
  std::filesystem::path Output() const { return scratch_ / "linked"; }
  std::filesystem::path Listed() const { return scratch_ / "inputs.d"; }

  std::string Run(const Inputs& inputs, const Args& flags, Args more,
                  std::string_view input) const {
    // The user's flags may ask for these too, and a trial must not overwrite the user's files.
    base::Append(more, ForLinker({"--Map=", "--why-extract="}));
    if (!unit_.IsWasm()) base::Append(more, ForLinker({"--dependency-file=" + Listed().string()}));
    return Clang::Find().Run(LinkArgs(unit_, inputs, flags, more, Output()),
                             {.input = input,
                              .timeout = options_.timeout,
                              .heartbeat = options_.heartbeat,
                              .directory = link_.directory},
                             unit_.program.Label() + ": linking");
  }

  const Unit& unit_;
  const Link& link_;
  const ServiceOptions& options_;
  base::TempDir scratch_;
  Inputs objects_;
};

std::string CompileForLink(const Unit& unit, const Program& part, const ServiceOptions& options,
                           Args& files) {
  const base::Fd dependencies = base::MemoryFile();
  Args args = MergingFlags(unit);
  base::Append(args, SourceArgs(part));
  base::Append(args, {"-c", "-o", "-", "-MD", "-MT", "unit", "-MF", "/dev/fd/3"});
  std::string object = Clang::Find().Run(
      args, {part.text.value_or(""), options.timeout, options.heartbeat, {dependencies.get()}},
      part.name);
  base::Append(files,
               part.IsIr() ? Args{part.name} : Clang::PrerequisitesIn(base::ReadAll(dependencies)));
  return object;
}

// The options for compiling have had their effect, and those for the linker take their place.
void UseOptionsOfLinker(const Args& job, Args& cc1_args) {
  for (auto option = std::ranges::find(cc1_args, "-mllvm"); option != cc1_args.end();)
    option = std::find(cc1_args.erase(option, option + 2), cc1_args.end(), "-mllvm");
  for (size_t i = 0; i < job.size(); ++i) {
    const std::string word = job[i].starts_with("--") ? job[i].substr(1) : job[i];
    if (word == "-mllvm" && i + 1 < job.size()) base::Append(cc1_args, {word, job[++i]});
    if (word.starts_with("-mllvm="))
      base::Append(cc1_args, {"-mllvm", word.substr(word.find('=') + 1)});
  }
}

std::filesystem::path DirectoryOf(const Program& program) {
  std::filesystem::path directory = std::filesystem::current_path();
  for (const std::string& flag : program.flags) {
    if (flag.starts_with(kDirectoryFlag)) directory /= flag.substr(kDirectoryFlag.size());
  }
  return directory;
}

}  // namespace

Args WithoutLtoFlags(Args flags) {
  std::erase_if(flags, IsLtoFlag);
  return flags;
}

void CheckLinkable(const Unit& unit) {
  const Program& program = unit.program;
  const auto refuse = [&](std::string_view why) {
    throw base::InputError(std::format("{}: with -flto, {}", program.Label(), why));
  };
  if (unit.goal != plan::Goal::kSize) refuse("the objective must be size or instcount");
  if (program.kernel) refuse("a kernel cannot be run; leave the flag out");
  CheckLinkFlags(program.flags);
}

bool IsBaselineStock(const Unit& unit) {
  return !unit.program.IsLinked() ||
         (unit.program.Lto() == LtoKind::kFull && !unit.HasOtherLevel());
}

base::Digest LinkKey(const Program& program, const std::string& stock) {
  return base::Digest::Of(stock)
      .Then(base::Join(program.flags, "\n"))
      .Then(base::Join(program.link_flags, "\n"));
}

Args CaptureLink(Unit& unit, const ServiceOptions& options) {
  auto link = std::make_shared<Link>(Link{.directory = DirectoryOf(unit.program)});
  const Args job = LinkJob(unit, {.objects = Args(unit.program.Parts().size())}, options).Command();
  try {
    CheckLinkerJob(job);
  } catch (const base::InputError& error) {
    throw base::InputError(std::format("{}: {}", unit.program.Label(), error.what()));
  }
  UseOptionsOfLinker(job, unit.cc1_args);
  Args files;
  for (const Program& part : unit.program.Parts())
    link->objects.push_back(CompileForLink(unit, part, options, files));

  const LinkJob linker(unit, *link, options);
  for (std::string& file : files) file = std::filesystem::path(link->directory) / file;
  try {
    unit.baseline = unit.baseline_passes = linker.RunAndList(files);
  } catch (const base::InputError& error) {
    throw base::InputError(
        std::string(base::Trim(std::format("{}\n{}", error.what(), AdviceOnLink(error.what())))));
  }
  if (!IsBaselineStock(unit)) linker.RunFromSources();
  link->stock = linker.File();
  if (!link->stock.starts_with("\177ELF") && !unit.IsWasm())
    throw base::InputError(
        unit.program.Label() +
        ": the linked file must be ELF; leave out --oformat, and convert it afterwards");

  Args capture = WithPasses(unit, std::string(plan::kLinkPass), {});
  base::Append(capture, {"-Wl,--lto-emit-llvm", "--no-wasm-opt"});
  linker.Run(capture);
  unit.bitcode = linker.File();
  link->key = LinkKey(unit.program, link->stock);
  unit.link = std::move(link);
  return files;
}

std::string LinkWithModule(const Unit& unit, const std::string& bitcode, const Args& llvm_options,
                           const ServiceOptions& options) {
  const LinkJob linker(unit, *unit.link, options);
  Args flags = WithPasses(unit, std::format("{}<stdin>", plan::kLinkPass), llvm_options);
  base::Append(flags, ForRecordedFrames(llvm_options));
  linker.Run(flags, bitcode);
  return linker.File();
}

std::string LinkAsStock(const Unit& unit, const Args& llvm_options, const ServiceOptions& options) {
  const LinkJob linker(unit, *unit.link, options);
  Args flags = ForRecordedFrames(llvm_options);
  for (const std::string& option : llvm_options)
    base::Append(flags, ForLinker({"--mllvm=" + option}));
  linker.Run(flags);
  return linker.File();
}

Args StockLinkCommand(const Unit& unit, const std::filesystem::path& output) {
  Args command = {Clang::Find().path()};
  base::Append(command, LinkArgs(unit, SourcesOf(unit.program), StockFlags(unit), {}, output));
  return command;
}

Args TunedLinkCommand(const Unit& unit, const plan::Pipeline& pipeline, const std::string& passes,
                      const ServiceOptions& options, const std::filesystem::path& output) {
  Args more = WithPasses(unit, std::format("{}({})", plan::kLinkPass, passes), pipeline.Options());
  for (const std::string& plugin : options.plugins)
    base::Append(more, ForLinker({"--load-pass-plugin=" + plugin}));
  Args command = {Clang::Find().path()};
  base::Append(command, LinkArgs(unit, SourcesOf(unit.program), MergingFlags(unit), more, output));
  return command;
}

}  // namespace passgym::service
