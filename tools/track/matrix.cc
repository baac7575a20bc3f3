#include "tools/track/matrix.h"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "datasets/build_flags.h"
#include "datasets/manifest.h"
#include "service/client/clang.h"
#include "service/client/installation.h"
#include "tools/track/names.h"

namespace passgym::track {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Diagnostics are read, so they must be in English.
const Words kInEnglish = {"/usr/bin/env", "LC_ALL=C"};
const Words kForClang = {"-ferror-limit=0", "-fno-crash-diagnostics"};

Words Distinct(const Words& given) {
  Words distinct;
  for (const std::string& each : given) {
    if (std::ranges::count(distinct, each) == 0) distinct.push_back(each);
  }
  return distinct.empty() ? Words{""} : distinct;
}

Words CommandOf(const std::string& typed) {
  if (typed.empty()) return {service::Clang::Locate()};
  if (datasets::HasManifestExtension(typed)) {
    if (!fs::is_regular_file(typed)) throw base::InputError(typed + ": no such file");
    return {"PASSGYM_OPTIONS=" + base::ShellCommand({"--config", typed}),
            service::InstalledFile("bin/passgym-cc")};
  }
  return fs::is_regular_file(typed) && typed.find('/') != typed.npos ? Words{typed}
                                                                     : base::ShellWords(typed);
}

// Such as x86_64-linux, for x86_64-pc-linux-gnu.
std::string WithoutVendor(std::string_view triple) {
  const Words parts = base::Split(base::Trim(triple), '-');
  return std::ranges::count(parts, "linux") > 0 ? parts[0] + "-linux"
                                                : std::string(base::Trim(triple));
}

// The compiler is the last word ahead of the flags, as in `ccache gcc -m32`.
Compiler FindCompiler(const std::string& typed, const std::string& triple) {
  Compiler compiler{.command = kInEnglish};
  Words& command = compiler.command;
  base::Append(command, CommandOf(typed));
  compiler.program =
      std::ranges::find_if(command, [](const auto& word) { return word.starts_with('-'); }) -
      command.begin() - 1;
  const auto ask = [&](const char* question) {
    if (!base::FindExecutable(command[compiler.program]))
      throw base::InputError(
          std::format("'{}' is not a program on PATH", command[compiler.program]));
    Words argv = command;
    argv.emplace_back(question);
    const base::RunResult result = base::RunProcess(argv);
    if (!result.status.ok())
      throw base::InputError(base::FirstError(result.err + result.status.Describe()));
    return result.out;
  };
  std::string banner = ask("--version");
  if (banner.find("clang") != std::string::npos) {
    base::Append(command, service::Clang::SystemFlags(
                              *base::FindExecutable(command[compiler.program]), banner));
    base::Append(command, kForClang);
    if (!triple.empty()) command.push_back("--target=" + triple);
  } else if (!triple.empty() && WithoutVendor(ask("-dumpmachine")) != WithoutVendor(triple)) {
    std::string& program = command[compiler.program];
    program = std::format("{}-{}", triple, fs::path(program).filename().string());
    banner = ask("--version");
  }
  compiler.is_launcher = std::ranges::any_of(command, [](const fs::path& word) {
    return word.filename().string().starts_with("passgym-c");
  });
  compiler.build = {
      .compiler = typed.empty() ? "clang" : typed,
      .version = banner.substr(0, std::min(banner.find('\n'), banner.find(" (http")))};
  return compiler;
}

std::string TripleOf(const std::string& target) {
  const bool is_whole =
      target.empty() || target.starts_with("wasm") || target.find('-') != target.npos;
  return is_whole ? target
                  : target + (target.starts_with("arm") ? "-linux-gnueabihf" : "-linux-gnu");
}

// The processors that the flags name, the most telling first.
Words CpusIn(const Words& flags) {
  Words cpus;
  for (const std::string_view option : {"-mtune=", "-mcpu=", "-march="}) {
    for (const std::string& flag : std::views::reverse(flags)) {
      if (flag.starts_with(option) && !flag.ends_with("=generic"))
        cpus.push_back(base::Split(flag.substr(option.size()), '+')[0]);
    }
  }
  return cpus;
}

// A last flag that lacks its value would otherwise take the word after it, such as the level.
void CheckComplete(const Compiler& compiler, const Words& flags) {
  if (flags.empty()) return;
  Words argv = compiler.command;
  base::Append(argv, {"-###", "-w", "-c", "-xc", "/dev/null"});
  base::Append(argv, flags);
  const base::RunResult result = base::RunProcess(argv);
  if (!result.status.ok()) throw base::InputError(base::FirstError(result.err));
}

// One for each of the user's processors that suits it. Throws InputError.
std::vector<Compiler> TryOut(Compiler compiler, const service::Program& sample,
                             const MatrixOptions& options, service::Service& service,
                             std::set<std::string>& used) {
  CheckComplete(compiler, sample.flags);
  CheckComplete(compiler, compiler.variant);
  const Compiled probe =
      compiler.CompileText("int passgym_probe(void) { return 0; }\n", sample, service.options());
  if (probe.object.empty()) throw base::InputError(base::FirstError(probe.log));
  const service::ObjectListing plain = service.ListObject(probe.object, {});
  compiler.build.architecture = plain.architecture;
  compiler.build.analyser = service.LlvmVersion();
  if (compiler.build.target.empty()) compiler.build.target = plain.architecture;
  std::vector<Compiler> compilers;
  for (const std::string& cpu : options.cpus) {
    const std::string model = service.ListObject(probe.object, {cpu}).cpu;
    if (model != cpu && (cpu != "native" || !compiler.build.IsForThisMachine())) continue;
    compilers.emplace_back(compiler).build.cpu = model;
    used.insert(cpu);
  }
  if (!compilers.empty()) return compilers;
  Words flags = compiler.command;
  base::Append(flags, options.flags);
  base::Append(flags, compiler.variant);
  compiler.build.cpu = service.ListObject(probe.object, CpusIn(flags)).cpu;
  return {compiler};
}

const char* LanguageFlag(service::Language language) {
  return language == service::Language::kC     ? "c"
         : language == service::Language::kCxx ? "c++"
                                               : "ir";
}

}  // namespace

Compiled Compiler::Compile(const fs::path& source, const service::Program& program,
                           const service::ServiceOptions& limits) const {
  const base::TempDir scratch;
  Words argv = command;
  const auto sets_level = [](const std::string& word) { return word.starts_with("-O"); };
  if (std::ranges::none_of(command, sets_level)) argv.emplace_back("-O2");
  base::Append(argv, program.flags);
  base::Append(argv, variant);
  base::Append(argv, {"-w", "-fno-lto", "-fdiagnostics-color=never", "-c", "-x",
                      LanguageFlag(program.language), source, "-o", scratch / "out.o"});
  const base::TimingLock lock(base::TimingLock::kWork, limits.heartbeat);
  const base::RunResult result =
      base::RunProcess(argv, {.timeout = limits.timeout,
                              .heartbeat = limits.heartbeat,
                              .max_bytes = static_cast<size_t>(limits.memory_mb) << 20});
  if (result.timed_out || result.ran_out_of_memory) {
    return {.log = result.timed_out
                       ? std::format("the compiler took over {:g} seconds", limits.timeout.count())
                       : std::format("the compiler took over {} MB", limits.memory_mb),
            .is_over_limit = true};
  }
  if (!result.status.ok()) return {.log = result.err + "the compiler " + result.status.Describe()};
  if (!fs::exists(scratch / "out.o")) return {.log = "the compiler wrote no object file"};
  return {base::ReadFile(scratch / "out.o", SIZE_MAX), result.err};
}

Compiled Compiler::CompileText(std::string_view text, const service::Program& program,
                               const service::ServiceOptions& limits) const {
  const base::TempDir scratch;
  return Compile(scratch.Write(fs::path(program.name).filename(), text), program, limits);
}

Compiler Compiler::StandIn(service::Program& source) const {
  Words flags(command.begin() + static_cast<ptrdiff_t>(program) + 1, command.end());
  base::Append(flags, std::exchange(source.flags, {}));
  base::Append(flags, variant);
  Compiler clang = FindCompiler("", "");
  base::Append(clang.command, datasets::BuildFlags()
                                  .ProgramFor({.directory = fs::current_path(),
                                               .source = fs::absolute(source.name),
                                               .compiler = command[program],
                                               .flags = flags})
                                  .flags);
  return clang;
}

std::vector<Compiler> ExpandMatrix(const MatrixOptions& options, const service::Program& sample,
                                   service::Service& service, std::vector<std::string>& notes) {
  Words targets = options.targets;
  std::ranges::transform(targets, targets.begin(), UsualTargetName);
  service::Program probe = service::Program::FromFile("probe.c", options.flags);
  if (sample.language == service::Language::kCxx) probe.language = service::Language::kCxx;

  std::vector<Compiler> compilers;
  std::map<std::string, std::string> objections;  // By the option that they were raised to.
  std::set<std::string> accepted;
  std::set<std::string> used_cpus;
  for (const std::string& target : Distinct(targets)) {
    for (const std::string& variant : Distinct(options.variants)) {
      for (const std::string& typed : Distinct(options.compilers)) {
        const Words choices = {"--cc " + typed, "--flags " + variant, "--target " + target};
        try {
          Compiler compiler = FindCompiler(typed, TripleOf(target));
          compiler.variant = service::Program::FromFile("probe.c", base::ShellWords(variant)).flags;
          compiler.build.variant = variant;
          compiler.build.flags = base::ShellCommand(options.flags);
          compiler.build.target = target;
          std::ranges::move(TryOut(compiler, probe, options, service, used_cpus),
                            std::back_inserter(compilers));
          accepted.insert(choices.begin(), choices.end());
        } catch (const base::InputError& error) {
          Words given = choices;
          std::erase_if(given, [](const std::string& choice) { return choice.ends_with(' '); });
          const std::string objection =
              (given.empty() ? "clang" : base::Join(given, " ")) + ": " + error.what();
          for (const std::string& choice : choices) objections.try_emplace(choice, objection);
          notes.push_back("left out: " + objection);
        }
      }
    }
  }
  for (const auto& [choice, objection] : objections) {
    if (!accepted.contains(choice)) throw base::InputError(objection);
  }
  for (const std::string& cpu : options.cpus) {
    if (!used_cpus.contains(cpu))
      throw base::InputError(
          std::format("--cpu {}: LLVM has no such model for these targets", cpu));
  }
  return compilers;
}

}  // namespace passgym::track
