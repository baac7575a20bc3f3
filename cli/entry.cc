#include "cli/entry.h"

#include <algorithm>
#include <csignal>
#include <format>
#include <iostream>
#include <string_view>

#include "base/errors.h"
#include "base/text.h"

namespace passgym::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

[[noreturn]] void RefuseExtras(const CLI::App& app) {
  const CLI::App* command = &app;
  std::string name = app.get_name();
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands().front();
    name += " " + command->get_name();
  }
  const std::vector<std::string> words = app.remaining(true);
  const bool has_clang_flag = std::ranges::any_of(words, [](const std::string& word) {
    return word.starts_with("--") ? word.starts_with("--target") || word.starts_with("--sysroot")
                                  : word.starts_with('-') && !word.starts_with("-j");
  });
  throw base::InputError(std::format("did not expect {}. {}See `{} --help`.",
                                     base::ShellCommand(words),
                                     has_clang_flag ? "Flags for clang go after --. " : "", name));
}

}  // namespace

int RunCommandLine(
    int argc, char** argv,
    const std::function<void(CLI::App&, const std::vector<std::string>&)>& describe) try {
  std::signal(SIGCHLD, SIG_DFL);  // Whoever started us may have ignored it.
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  const std::vector<std::string> flags(std::min(dashes + 1, argv + argc), argv + argc);
  CLI::App app;
  describe(app, flags);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::RuntimeError& error) {
    return error.get_exit_code();
  } catch (const CLI::ExtrasError&) {
    RefuseExtras(app);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw base::InputError(std::string(error.what()) + ". See --help.");
  }
  if (app.get_require_subcommand_max() > 0 && app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kWrongUsage;
  }
  if (!std::cout.flush()) throw base::Error("cannot write to standard output");
  return 0;
} catch (const std::exception& error) {
  std::cerr << "passgym: " << error.what() << '\n';
  return dynamic_cast<const base::InputError*>(&error) != nullptr ? kWrongUsage : kFailed;
}

void Note(const std::string& note) { std::cerr << "passgym: note: " << note << '\n'; }

}  // namespace passgym::cli
