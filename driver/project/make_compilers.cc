#include "driver/project/make_compilers.h"

#include <format>
#include <map>
#include <regex>
#include <set>

#include "base/text.h"
#include "datasets/clang_options.h"
#include "datasets/cross_gcc.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

struct CompilerVariable {
  const char* name;
  const char* launcher;
};

constexpr std::array<CompilerVariable, 2> kCompilerVariables = {
    {{"CC", "passgym-cc"}, {"CXX", "passgym-c++"}}};

// GNU Make expands GPATH once it has read all of its Makefiles, and before it builds anything.
constexpr const char* kLogCompilers =
    "GPATH=$(foreach name,CC CXX,$(file >>$(PASSGYM_MAKE_LOG),$(name)\t$(CURDIR)\t$(strip "
    "$($(name)))))";
// Finds, in Make's database, a compiler that is set for some targets only.
constexpr const char* kFindOwnCompilers = "grep -aE '^([^\t#].*:|#) ([a-z]+ )*(CC|CXX) [:+?]?= '";

// The same command through the launcher. Empty if that would mean something else.
std::string ThroughLauncher(const std::string& value, const char* launcher,
                            const fs::path& directory) {
  std::string_view rest = base::Trim(value);
  if (rest.empty()) return launcher;
  while (datasets::IsCompilerCache(rest.substr(0, rest.find(' '))) && rest.find(' ') != rest.npos)
    rest = base::Trim(rest.substr(rest.find(' ')));
  const std::string name(rest.substr(0, rest.find(' ')));
  const std::string flags(rest.substr(name.size()));
  if (datasets::IsOurLauncher(name)) return std::string(rest);
  const bool is_clang = name.find("clang") != name.npos;
  if (!is_clang && !datasets::CompilerIdentity::MayBeGcc(name)) return "";
  const datasets::CompilerIdentity compiler = datasets::CompilerIdentity::Of(
      name.find('/') == name.npos ? name : (directory / name).string());
  const std::set<std::string> plain_names = {"cc", "c++", "gcc", "g++", "clang", "clang++"};
  if (compiler.is_native || (compiler.path.empty() && plain_names.contains(name)))
    return launcher + flags;
  return compiler.is_gcc || compiler.is_clang ? std::format("{} {}", launcher, rest) : "";
}

std::string Escaped(std::string_view text, std::string_view special, char escape) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != special.npos) escaped += escape;
    escaped += c;
  }
  return escaped;
}

std::string ForMake(std::string_view text) { return Escaped(text, "$", '$'); }

// By variable, what each value that a Makefile gives it is to become.
using Replacements = std::map<std::string, std::map<std::string, std::string>>;

Replacements ReadCompilerLog(const fs::path& log) {
  Replacements found;
  for (const std::string& line :
       base::Split(fs::exists(log) ? base::ReadFile(log, SIZE_MAX) : "", '\n')) {
    const std::vector<std::string> fields = base::Split(line, '\t');
    for (const auto& [name, launcher] : kCompilerVariables) {
      if (fields.size() == 3 && fields[0] == name && !found[name].contains(fields[2]))
        found[name][fields[2]] = ThroughLauncher(fields[2], launcher, fields[1]);
    }
  }
  return found;
}

}  // namespace

MakeCompilers FindMakeCompilers(const Shell& shell, const std::string& build,
                                const fs::path& scratch) {
  MakeCompilers result;
  for (const auto& [name, launcher] : kCompilerVariables) {
    const std::string value =
        ThroughLauncher(base::EnvironmentVariable(name), launcher, shell.directory);
    if (!value.empty()) result.environment.push_back(std::format("{}={}", name, value));
  }
  // A Makefile may ask whether CC is set. Anything else may be about to configure a build with it.
  const bool is_make = std::regex_search(build, std::regex(R"(\bg?make\b)")) &&
                       !std::regex_search(build, std::regex(R"(configure|cmake|meson|\$\{?C)"));
  // What follows Make in a longer command, such as flashing a board, needs its files made.
  const bool is_dry = build.starts_with("make") && build.find_first_of(";&|\n") == build.npos;
  const fs::path log = scratch / "make-compilers";
  const CommandResult own_compilers =
      shell.With(is_make ? std::vector<std::string>() : result.environment)
          .With({is_dry ? "GNUMAKEFLAGS=-n -k -p" : "GNUMAKEFLAGS=-k -p", kLogCompilers,
                 "PASSGYM_MAKE_LOG=" + log.string()})
          .Run(std::format("({0}\n) >{1}; {2} {1}", build,
                           base::ShellCommand({scratch / "make-database"}), kFindOwnCompilers));
  const Replacements replacements = ReadCompilerLog(log);
  if (replacements.empty()) return result;

  // One command line can replace a variable everywhere. Otherwise each Make replaces its own.
  bool is_uniform = own_compilers.out.empty();
  std::vector<std::string> overrides;
  std::string rules;
  for (const auto& [name, values] : replacements) {
    std::set<std::string> commands;
    for (const auto& [value, command] : values) {
      commands.insert(command);
      if (command.empty()) {
        result.notes.push_back(std::format(
            "the Makefile has {} = {}, which is no gcc or clang that is installed. Put it on PATH, "
            "or give a clang for the same target, as in --build 'make {}=\"passgym-cc "
            "--target=TRIPLE --sysroot=DIR\"'",
            name, value, name));
        continue;
      }
      rules += std::format("ifeq ($(strip $({0})),{1})\noverride {0} := {2}\nendif\n", name,
                           ForMake(value), ForMake(command));
      if (command.find(' ') != command.npos && command != value) {
        result.notes.push_back(std::format("where the Makefile has {} = {}, build with {}={}", name,
                                           value, name, base::ShellCommand({command})));
      }
    }
    if (name == "CC" && commands == std::set<std::string>{""})
      throw base::InputError(result.notes.back());
    is_uniform = is_uniform && commands.size() == 1;
    if (!commands.begin()->empty()) overrides.push_back(name + "=" + *commands.begin());
  }
  if (!is_uniform) {
    if (is_make) result.environment.clear();
    base::Append(result.environment,
                 {"GPATH=$(eval $(value PASSGYM_MAKE))", "PASSGYM_MAKE=" + rules});
    return result;
  }
  std::string make_flags = base::EnvironmentVariable("MAKEFLAGS");
  for (const std::string& text : overrides) make_flags += " " + Escaped(ForMake(text), " \\", '\\');
  result.environment = overrides;
  result.environment.push_back("MAKEFLAGS=" + make_flags);
  return result;
}

}  // namespace passgym::driver
