#include "cli/launcher_options.h"

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "driver/predict_flags.h"
#include "plan/own_steps.h"

namespace passgym::cli {

void ReadLauncherOptions(const std::string& text, driver::LaunchOptions& options) {
  driver::CompileSettings& settings = options.settings;
  std::optional<std::string> objective;
  std::optional<std::string> suggest;
  std::string fast_math;
  CLI::App app;
  app.set_help_flag();
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  CLI::Option* passes = app.add_option("--passes", settings.passes);
  CLI::Option* level = app.add_option("--objective", objective);
  CLI::Option* tries = app.add_option("--suggest", suggest)->excludes(passes)->excludes(level);
  app.add_option("--predict", settings.predictor)
      ->excludes(passes)
      ->excludes(level)
      ->excludes(tries);
  app.add_flag("--fast-math{fast}", fast_math);
  app.add_option("--mllvm", settings.llvm_options)->allow_extra_args(false)->take_all();
  app.add_option("--config", options.config);
  app.add_flag("--strict", options.is_strict);
  app.add_option("--log", options.log);
  std::vector<std::string> words = base::ShellWords(text);
  for (std::string& word : words) {
    if (word == "-mllvm" || word.starts_with("-mllvm=")) word.insert(0, "-");  // As CLI11 wants it.
  }
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw base::InputError(
        std::string(error.what()) +
        "\nIt takes --passes TEXT, --suggest size|runtime, --predict size|FILE, --objective "
        "size|runtime, "
        "--fast-math[=FLAGS], -mllvm OPTION, --config FILE|none, --strict and --log FILE.");
  }
  settings.suggests = suggest.has_value();
  if (suggest || objective) settings.goal = driver::GoalNamed(suggest ? *suggest : *objective);
  if (settings.predictor) {
    settings.predictor = driver::PredictorNamed(*settings.predictor);
    settings.goal = plan::Goal::kSize;
  }
  if (!plan::FastMathStep(fast_math).empty()) settings.fast_math = fast_math;
  std::ranges::transform(settings.llvm_options, settings.llvm_options.begin(), driver::LlvmOption);
}

void ReadLauncherOptionsFromEnvironment(driver::LaunchOptions& options) try {
  if (const char* text = std::getenv("PASSGYM_OPTIONS")) ReadLauncherOptions(text, options);
} catch (const base::InputError& error) {
  throw base::InputError(std::string("PASSGYM_OPTIONS: ") + error.what());
}

}  // namespace passgym::cli
