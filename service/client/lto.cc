#include "service/client/lto.h"

#include <array>
#include <format>

#include "base/text.h"
#include "plan/own_steps.h"
#include "service/client/clang.h"
#include "service/client/installation.h"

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

// For compiling and linking alike. The user's choice of a linker comes later, and so wins.
Args StockFlags(const Unit& unit) {
  Args flags = {"-fuse-ld=lld", "-Qunused-arguments"};
  base::Append(flags, unit.clang_flags);
  std::ranges::copy_if(unit.program.flags, std::back_inserter(flags), IsLtoFlag);
  return flags;
}

// Only full LTO merges the modules.
Args MergingFlags(const Unit& unit) {
  Args flags = StockFlags(unit);
  if (unit.program.Lto() == LtoKind::kThin) flags.emplace_back("-flto=full");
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

Args PassesForLinker(const std::string& passes, const Args& llvm_options) {
  Args words = {"--load-pass-plugin=" + PluginPath(), "--lto-newpm-passes=" + passes};
  for (const std::string& option : llvm_options) words.push_back("--mllvm=" + option);
  return words;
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
    if (result.status.ok() && !log.commands.empty()) return log.commands.back();
    throw base::InputError(std::format("{}: clang cannot link it: {}", unit_.program.Label(),
                                       base::FirstError(result.err)));
  }

  // These return what the linker prints.
  std::string Run(const Args& for_linker, std::string_view input = {}) const {
    return Run(objects_, MergingFlags(unit_), for_linker, input);
  }
  std::string RunFromSources() const {
    return Run(SourcesOf(unit_.program), StockFlags(unit_), {}, unit_.program.text.value_or(""));
  }

  std::string File() const { return base::ReadFile(Output(), kMaxLinkedBytes); }
  std::filesystem::path Listed() const { return scratch_ / "inputs.d"; }

 private:
  std::filesystem::path Output() const { return scratch_ / "linked"; }

  std::string Run(const Inputs& inputs, const Args& flags, Args for_linker,
                  std::string_view input) const {
    // The user's flags may ask for these too, and a trial must not overwrite the user's files.
    base::Append(for_linker,
                 {"--dependency-file=" + Listed().string(), "--Map=", "--why-extract="});
    return Clang::Find().Run(LinkArgs(unit_, inputs, flags, ForLinker(for_linker), Output()),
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

void CheckLinker(const std::string& linker, const Unit& unit) {
  const std::string& name = unit.program.Label();
  if (unit.cc1_args.at(1).starts_with("wasm"))
    throw base::InputError(name + ": wasm-ld loads no plugin; leave out -flto to tune a file");
  const std::string banner = base::RunProcess({linker, "--version"}).out;
  if (banner.find(std::format("LLD {}.", LlvmMajorVersion())) != banner.npos &&
      banner.find("compatible with GNU linkers") != banner.npos)
    return;
  throw base::InputError(std::format(
      "{0}: its linker is {1} ({2}), and only ld.lld {3} can apply a plan. Give -fuse-ld=lld, or "
      "--ld-path= with the path of ld.lld {3}",
      name, linker, banner.substr(0, banner.find('\n')), LlvmMajorVersion()));
}

// The guards follow the passes that clang asks of the linker at -Oz.
void CheckPasses(const Args& job, const Unit& unit) {
  for (const std::string& word : job) {
    const auto has = [&](const char* text) {
      return word.starts_with('-') && word.find(text) != word.npos;
    };
    const bool is_other_level = (has("-lto-O") || has("-plugin-opt=O")) && !word.ends_with("O2");
    if (is_other_level || (has("lto-partitions=") && !word.ends_with("=1")) ||
        has("-lto-newpm-passes") || has("-load-pass-plugin")) {
      throw base::InputError(
          std::format("{}: {} is not supported, because it changes the linker's passes",
                      unit.program.Label(), word));
    }
  }
}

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

std::string PassesIn(const std::string& printed, const Unit& unit) {
  constexpr std::string_view kLead = "pipeline-passes: ";
  const size_t lead = printed.find(kLead);
  if (lead == printed.npos)
    throw base::InputError(unit.program.Label() + ": with these flags the linker runs no passes");
  const size_t start = lead + kLead.size();
  return Clang::WithoutDefaultParameters(printed.substr(start, printed.find('\n', start) - start));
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
  for (const std::string& flag : program.flags) {
    if (flag.starts_with("-fsanitize=")) refuse(flag + " is not supported");
  }
  // The sources get clang's own passes at -Oz, with no guard for the checks of another level.
  if (unit.ReferenceLevel() != plan::BaselineLevel(unit.goal))
    refuse(std::format("the level must be -Oz, and not {}", unit.ReferenceLevel()));
}

base::Digest LinkKey(const Program& program, const std::string& stock) {
  return base::Digest::Of(stock)
      .Then(base::Join(program.flags, "\n"))
      .Then(base::Join(program.link_flags, "\n"));
}

Args CaptureLink(Unit& unit, const ServiceOptions& options) {
  auto link = std::make_shared<Link>(Link{.directory = std::filesystem::current_path()});
  const Args job = LinkJob(unit, {.objects = Args(unit.program.Parts().size())}, options).Command();
  CheckLinker(job.front(), unit);
  CheckPasses(job, unit);
  UseOptionsOfLinker(job, unit.cc1_args);
  Args files;
  for (const Program& part : unit.program.Parts())
    link->objects.push_back(CompileForLink(unit, part, options, files));

  const LinkJob linker(unit, *link, options);
  unit.baseline = unit.baseline_passes =
      PassesIn(linker.Run({"--mllvm=-print-pipeline-passes"}), unit);
  // After the first rule, each input has an empty one.
  const std::string rules = base::ReadFile(linker.Listed(), kMaxLinkedBytes);
  for (const std::string& input : Clang::PrerequisitesIn(rules.substr(0, rules.find("\n\n")))) {
    // An assembly source has become a temporary object by now.
    if (std::filesystem::exists(input) &&
        !base::IsInside(std::filesystem::absolute(input), linker.Listed().parent_path()))
      files.push_back(input);
  }
  std::ranges::copy_if(
      unit.program.link_flags, std::back_inserter(files),
      [](const std::string& word) { return std::filesystem::is_regular_file(word); });
  if (unit.program.Lto() == LtoKind::kThin) linker.RunFromSources();
  link->stock = linker.File();
  if (!link->stock.starts_with("\177ELF"))
    throw base::InputError(
        unit.program.Label() +
        ": the linked file must be ELF; leave out --oformat, and convert it afterwards");

  Args capture = PassesForLinker(std::string(plan::kLinkPass), {});
  capture.emplace_back("--lto-emit-llvm");
  linker.Run(capture);
  unit.bitcode = linker.File();
  link->key = LinkKey(unit.program, link->stock);
  unit.link = std::move(link);
  return files;
}

std::string LinkWithModule(const Unit& unit, const std::string& bitcode, const Args& llvm_options,
                           const ServiceOptions& options) {
  const LinkJob linker(unit, *unit.link, options);
  linker.Run(PassesForLinker(std::format("{}<stdin>", plan::kLinkPass), llvm_options), bitcode);
  return linker.File();
}

Args StockLinkCommand(const Unit& unit, const std::filesystem::path& output) {
  Args command = {Clang::Find().path()};
  base::Append(command, LinkArgs(unit, SourcesOf(unit.program), StockFlags(unit), {}, output));
  return command;
}

Args TunedLinkCommand(const Unit& unit, const plan::Pipeline& pipeline, const std::string& passes,
                      const ServiceOptions& options, const std::filesystem::path& output) {
  Args words = PassesForLinker(std::format("{}({})", plan::kLinkPass, passes), pipeline.Options());
  for (const std::string& plugin : options.plugins) words.push_back("--load-pass-plugin=" + plugin);
  Args command = {Clang::Find().path()};
  base::Append(command, LinkArgs(unit, SourcesOf(unit.program), MergingFlags(unit),
                                 ForLinker(words), output));
  return command;
}

}  // namespace passgym::service
