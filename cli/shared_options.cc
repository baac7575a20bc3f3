#include "cli/shared_options.h"

#include <format>

#include "base/text.h"
#include "service/api/tolerance.h"

namespace passgym::cli {

void AddProblemOptions(CLI::App& command, search::JobOptions& job) {
  service::ServiceOptions& service = job.service;
  command.footer("Words after -- go to clang, as in: -- -Iinclude -DNDEBUG");
  command
      .add_option("--objective", job.objective,
                  "One of " + base::Join(base::Names(env::Objectives()), ", "))
      ->capture_default_str();
  command.add_option("--plugin", service.plugins, "Load an LLVM pass plugin (repeatable)")
      ->type_name("FILE")
      ->allow_extra_args(false);

  env::Liberties& liberties = job.liberties;
  command.add_flag("--specialize,!--no-specialize", liberties.specialize,
                   "Use the cases' argument values and a profile of their runs (on for speed)");
  command.add_flag("--fast-math{fast}", liberties.fast_math,
                   "Let floats change; --fast-math=reassoc,nsz picks among LLVM's flags");
  command
      .add_option("--tolerance", liberties.tolerance,
                  "How far floats may then be from the baseline's")
      ->default_str(std::format("{}", service::kDefaultTolerance));

  const std::string limits = "Limits";
  command
      .add_option_function<double>(
          "--timeout", [&service](double seconds) { service.timeout = base::Seconds(seconds); },
          "Seconds for one step, or one run of the program")
      ->default_str(std::format("{}", service.timeout.count()))
      ->group(limits);
  command.add_option("--memory-mb", service.memory_mb, "Memory for the compiler service")
      ->capture_default_str()
      ->group(limits);
  command.add_option("--cache-mb", service.cache_mb, "Memory for remembered work")
      ->capture_default_str()
      ->group(limits);
  command.add_option("--max-growth", service.max_growth, "Factor by which a module may grow")
      ->capture_default_str()
      ->group(limits);
}

void AddSearchOptions(CLI::App& command, search::TuneOptions& options, std::string& actions) {
  command.add_option("--budget", options.budget, "Pipelines to try; unlimited with only --time")
      ->default_str(std::to_string(search::TuneOptions::kDefaultBudget));
  command.add_option_function<double>(
      "--time", [&options](double seconds) { options.time = base::Seconds(seconds); },
      "Seconds to search for");
  command.add_option("--actions", actions, "default, passes, or a file of pipelines")
      ->type_name("SET|FILE")
      ->capture_default_str();
}

void AddSeedOption(CLI::App& command, uint64_t& seed, const std::string& help) {
  // Debian 12's CLI11 wraps a negative number round.
  command.add_option("--seed", seed, help)
      ->check(
          [](const std::string& text) { return text.starts_with('-') ? "cannot be negative" : ""; })
      ->capture_default_str();
}

void AddTraceOption(CLI::App& command, std::optional<std::filesystem::path>& file) {
  command.add_option("--trace", file, "Write each candidate and its cost to a .jsonl file")
      ->type_name("FILE");
}

CLI::Option* AddRayOption(CLI::App& command, std::optional<search::ClusterOptions>& cluster) {
  const auto keep = [&cluster](const std::string& address) { cluster = {address}; };
  return command
      .add_option_function<std::string>("--ray", keep,
                                        "Work on the Ray cluster at this address, or auto")
      ->type_name("ADDRESS");
}

CLI::Option* AddPolicyOption(CLI::App& command, std::optional<std::string>& name,
                             const std::string& help) {
  // CLI11 would take an empty name, such as an unset variable's, for none given.
  const auto keep = [&name](const std::string& given) { name = given; };
  return command.add_option_function<std::string>("--policy", keep, help)->type_name("FILE|NAME");
}

}  // namespace passgym::cli
