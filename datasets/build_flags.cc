#include "datasets/build_flags.h"

#include <algorithm>
#include <array>
#include <format>
#include <regex>

#include "service/client/clang.h"
#include "service/support/text.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;

// These differ from file to file, and every clang takes them.
bool IsForPreprocessor(const Option& option) {
  return std::ranges::any_of(std::array{"-D", "-U", "-I", "-isystem", "-iquote", "-include"},
                             [&](const char* prefix) { return option[0].starts_with(prefix); });
}

// The objective sets the level, and clang warns about other things than the build's compiler does.
bool IsBesideThePoint(const std::string& flag) {
  const bool is_warning =
      flag.starts_with("-W") && !flag.starts_with("-Wno-") && flag.find(',') != 3;
  return is_warning || flag.starts_with("-O") || flag.starts_with("-pedantic");
}

// What the compiler's name stands for: a target in arm-none-eabi-gcc, and a language in g++.
std::vector<std::string> ImpliedFlags(const CompileCommand& command) {
  const std::string name = fs::path(command.compiler).filename();
  std::vector<std::string> flags;
  const std::regex cross(R"((\w+(-\w+)*)-(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-[0-9.]+)?)");
  if (std::smatch match; std::regex_match(name, match, cross) && match.str(1) != "passgym") {
    flags.push_back("--target=" + match.str(1));
  }
  if (name.find("++") != std::string::npos && LanguageOf(command.source) == Language::kC) {
    flags.emplace_back("-xc++");
  }
  return flags;
}

bool IsAccepted(const std::vector<Option>& options) {
  const Clang clang = Clang::Find();
  std::vector<std::string> flags = clang.system_flags();
  for (const Option& option : options) Append(flags, option);
  try {
    clang.PlanFor(flags, "-Oz", "");
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Program BuildFlags::ProgramFor(const CompileCommand& command) {
  std::vector<std::string> flags = ImpliedFlags(command);
  Append(flags, command.flags);
  const auto names_language = [](const std::string& flag) { return flag.starts_with("-x"); };
  const std::optional<Language> language = LanguageOf(command.source);
  if (language != Language::kC && language != Language::kCxx &&
      std::ranges::none_of(flags, names_language)) {
    throw InputError("not C or C++");
  }
  Program program = Program::FromFile(command.SourcePath(), flags);
  if (program.IsIr()) throw InputError("not C or C++");

  std::vector<Option> options = OptionsIn(program.flags);
  std::erase_if(options, [](const Option& option) { return IsBesideThePoint(option[0]); });
  for (Option& option : options) option = RebaseOption(option, command.directory);
  std::vector<Option> doubtful;
  std::ranges::remove_copy_if(options, std::back_inserter(doubtful), IsForPreprocessor);
  const std::set<Option>& refused = Refused(doubtful);

  program.flags = {"-w"};
  if (command.source.is_relative()) {  // So that __FILE__ is what it is in the build.
    program.flags.push_back(
        std::format("-fmacro-prefix-map={}=", (command.directory / "").string()));
  }
  for (const Option& option : options) {
    if (!refused.contains(option)) Append(program.flags, option);
  }
  return program;
}

const std::set<Option>& BuildFlags::Refused(const std::vector<Option>& options) {
  const auto [known, is_new] = refused_among_.try_emplace(options);
  std::set<Option>& refused = known->second;
  if (!is_new || IsAccepted(options)) return refused;
  // An option may be valid only with another that comes after it, so all get a second chance.
  std::vector<Option> kept;
  std::vector<Option> left = options;
  for (int round = 0; round < 2; ++round) {
    for (const Option& option : std::exchange(left, {})) {
      kept.push_back(option);
      if (IsAccepted(kept)) continue;
      kept.pop_back();
      left.push_back(option);
    }
  }
  for (const Option& option : left) {
    refused.insert(option);
    dropped_.insert(Join(option, " "));
  }
  return refused;
}

}  // namespace passgym
