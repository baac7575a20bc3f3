#include "datasets/build_flags.h"

#include <algorithm>
#include <array>
#include <format>
#include <regex>

#include "base/text.h"
#include "service/client/clang.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;

// These differ from file to file, and every clang takes them.
bool IsForPreprocessor(const Option& option) {
  return std::ranges::any_of(
      std::array{"-D", "-U", "-I", "-isystem", "-iquote", "-include", "-fmodule-file="},
      [&](const char* prefix) { return option[0].starts_with(prefix); });
}

// The objective sets the level, and clang warns about other things than the build's compiler does.
bool IsBesideThePoint(const std::string& flag) {
  const bool is_warning =
      flag.starts_with("-W") && !flag.starts_with("-Wno-") && flag.find(',') != 3;
  return is_warning || flag.starts_with("-O") || flag.starts_with("-pedantic") ||
         flag.starts_with("-fdiagnostics-color") || flag == "-fcolor-diagnostics" ||
         flag == "-fpch-preprocess";
}

// The part before the compiler's own name, as in arm-none-eabi-gcc.
std::string PrefixOf(const std::string& name) {
  const std::regex cross(R"((\w+(-\w+)*)-(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-[0-9.]+)?)");
  std::smatch match;
  return std::regex_match(name, match, cross) && match.str(1) != "passgym" ? match.str(1) : "";
}

bool IsAccepted(const std::vector<Option>& options) {
  const service::Clang clang = service::Clang::Find();
  std::vector<std::string> flags = clang.system_flags();
  for (const Option& option : options) base::Append(flags, option);
  try {
    clang.PlanFor(flags, "-Oz", "");
    return true;
  } catch (const base::InputError&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> BuildFlags::FlagsForClang(const CompileCommand& command) {
  const std::string name = fs::path(command.compiler).filename();
  const bool is_c = service::LanguageOf(command.source) == service::Language::kC;
  const bool is_cxx_driver = name.find("++") != std::string::npos;
  std::vector<std::string> flags;
  std::vector<std::string> own = command.flags;
  const std::string prefix = PrefixOf(name);
  if (!prefix.empty() || CompilerIdentity::MayBeGcc(name)) {
    const std::string path =
        name == command.compiler ? name : (command.directory / command.compiler).string();
    if (!compilers_.contains(path)) compilers_[path] = CompilerIdentity::Of(path);
    if (const CompilerIdentity& compiler = compilers_[path]; compiler.IsCrossGcc()) {
      flags = FlagsToMatch(compiler, own, is_cxx_driver || !is_c);
      own = WithoutGccFlags(own);
    } else if (!compiler.is_native && !prefix.empty()) {
      flags = {"--target=" + (compiler.target.empty() ? prefix : compiler.target)};
    }
  }
  if (is_cxx_driver && is_c) flags.emplace_back("-xc++");
  base::Append(flags, own);
  return flags;
}

service::Program BuildFlags::ProgramFor(const CompileCommand& command) {
  const std::vector<std::string>& given = command.flags;
  const auto names_language = [](const std::string& flag) { return flag.starts_with("-x"); };
  const std::optional<service::Language> language = service::LanguageOf(command.source);
  if (language != service::Language::kC && language != service::Language::kCxx &&
      std::ranges::none_of(given, names_language)) {
    throw base::InputError("not C or C++");
  }
  service::Program program =
      service::Program::FromFile(command.SourcePath(), FlagsForClang(command));
  if (program.IsIr()) throw base::InputError("not C or C++");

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
    if (!refused.contains(option)) base::Append(program.flags, option);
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
    dropped_.insert(base::Join(option, " "));
  }
  return refused;
}

}  // namespace passgym::datasets
