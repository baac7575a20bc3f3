// passgym-train, which `passgym train` starts.

#include <format>
#include <iostream>
#include <memory>
#include <optional>

#include "base/cores.h"
#include "base/progress_bar.h"
#include "base/text.h"
#include "cli/entry.h"
#include "cli/shared_options.h"
#include "search/policies.h"
#include "service/client/service_pool.h"
#include "training/curve.h"
#include "training/train.h"

namespace passgym::cli {
namespace {

struct Dial {
  const char* flag;
  int training::TrainingEffort::* member;
  const char* algorithm;  // Empty for both.
  const char* help;
  std::optional<int> value;
};

struct Arguments {
  training::TrainOptions options{.jobs = base::UsableCores()};
  std::string actions = "default";
  std::optional<std::string> from;
  std::vector<Dial> dials = {
      {"--programs", &training::TrainingEffort::programs, "", "Programs to train on, at most"},
      {"--validation-programs", &training::TrainingEffort::validation_programs, "",
       "Programs to validate on, at most"},
      {"--mined", &training::TrainingEffort::mined, "rank", "Programs to search for plans"},
      {"--searches", &training::TrainingEffort::searches, "predict", "Searches of each program"},
      {"--budget", &training::TrainingEffort::budget, "predict or rank",
       "Candidates in each search"},
      {"--portfolio", &training::TrainingEffort::portfolio, "rank", "Plans to keep"},
      {"--epochs", &training::TrainingEffort::epochs, "predict or rank",
       "Passes of the network over the prices"},
      {"--steps", &training::TrainingEffort::steps, "ppo", "Steps of all episodes together"},
      {"--horizon", &training::TrainingEffort::horizon, "ppo", "Steps in an episode"},
      {"--warm-start", &training::TrainingEffort::warm_start, "ppo",
       "Programs whose greedy search is imitated first"},
  };
};

// A line for each stage, which also shows in a log, and a bar on a terminal.
class StageDisplay {
 public:
  void Show(const std::string& stage, double fraction_done) {
    if (fraction_done == 0 && std::exchange(stage_, stage) != stage) {
      bar_.reset();
      std::cerr << std::format(
          "passgym: {:%T} {}\n",
          std::chrono::floor<std::chrono::seconds>(base::Clock::now() - start_), stage);
    }
    if (!bar_) bar_.emplace();
    bar_->Show(fraction_done);
  }

  void Hide() { bar_.reset(); }

 private:
  base::Clock::time_point start_ = base::Clock::now();
  std::string stage_;
  std::optional<base::ProgressBar> bar_;
};

void Print(const training::TrainReport& report, const training::TrainOptions& options) {
  std::cout << std::format("Trained on {}. Saving on {}:\n",
                           base::Count(report.training_programs, "program"),
                           base::Count(report.validation_programs, "validation program"));
  for (const auto& [name, gain] : report.scores)
    std::cout << std::format("  {:<32} {:6.2f}%\n", name, training::PercentSaved(gain));
  std::cout << std::format("wrote {}\nwrote {} and .csv\n", options.output.string(),
                           (report.work / "curves.html").string());
}

void Run(const Arguments& arguments, const std::vector<std::string>& flags) {
  training::TrainOptions options = arguments.options;
  options.job.flags = flags;
  options.actions = env::ReadActions(arguments.actions);
  const std::string_view algorithm =
      base::FindByName(training::Algorithms(), options.algorithm, "algorithm").name;
  if (options.cluster && algorithm == "ppo")
    throw base::InputError("--ray is for --algorithm rank or predict");
  if (arguments.from && algorithm != "predict")
    throw base::InputError("--from is for --algorithm predict");
  if (arguments.from) options.from = search::FindPolicy(*arguments.from);
  options.adjust = [&](training::TrainingEffort& effort) {
    for (const Dial& dial : arguments.dials) {
      if (!dial.value) continue;
      if (*dial.algorithm != '\0' &&
          std::string_view(dial.algorithm).find(algorithm) == std::string_view::npos) {
        throw base::InputError(std::format("{} is for --algorithm {}", dial.flag, dial.algorithm));
      }
      effort.*dial.member = *dial.value;
    }
  };
  if (options.dataset.empty() && !options.is_quick)
    Note("a full training takes an hour or more, and --quick a minute or two");
  StageDisplay display;
  options.on_progress = [&](const std::string& stage, double done) { display.Show(stage, done); };
  options.on_note = [&](const std::string& note) {
    display.Hide();
    Note(note);
  };
  const training::TrainReport report = training::Train(options);
  display.Hide();
  Print(report, options);
}

void Describe(CLI::App& app, Arguments& arguments) {
  training::TrainOptions& options = arguments.options;
  app.name("passgym train")
      ->description("Trains a policy for suggest. The same command goes on after a stop.");
  app.add_option("-o,--output", options.output, "Write the policy")
      ->type_name("FILE")
      ->default_val("trained.policy");
  app.add_option("--algorithm", options.algorithm,
                 "One of " + base::Join(base::Names(training::Algorithms()), ", "))
      ->capture_default_str();
  app.add_option("--dataset,DATASET", options.dataset,
                 "Datasets, directories or programs to train on")
      ->default_str(
          "corpus-v0/train or corpus-v1/train@mixed for size, kernels-v0/train for speed or "
          "--quick");
  app.add_option("--validation", options.validation,
                 "The same, to choose the best weights on (repeatable)")
      ->allow_extra_args(false)
      ->default_str("the dataset's own, or an eighth of it");
  app.add_option("--from", arguments.from, "Adapt this policy, which has to be a predictor")
      ->type_name("FILE|NAME");
  app.add_option("--max-instructions", options.max_instructions, "Train on no larger program");
  app.add_option("--actions", arguments.actions, "default, passes, or a file of pipelines")
      ->type_name("SET|FILE")
      ->capture_default_str();
  app.add_flag("--quick", options.is_quick, "Do little of everything, in a minute or two");
  AddSeedOption(app, options.seed, "The same seed gives the same policy, unless it is timed");
  app.add_option("--jobs", options.jobs, "Programs to compile side by side")
      ->default_str("one for each core");
  app.add_option("--device", options.device, "cpu, cuda, cuda:N, or auto for a GPU if there is one")
      ->capture_default_str();
  app.add_option("--work", options.work, "Keeps prices, checkpoints and curves")
      ->type_name("DIR")
      ->default_str("the output, with .training");
  for (Dial& dial : arguments.dials) {
    app.add_option(dial.flag, dial.value, dial.help)
        ->group(*dial.algorithm == '\0' ? "Effort" : std::format("Effort of {}", dial.algorithm));
  }
  AddRayOption(app, options.cluster);
  AddProblemOptions(app, options.job);
}

}  // namespace
}  // namespace passgym::cli

int main(int argc, char** argv) {
  using namespace passgym;
  using namespace passgym::cli;
  Arguments arguments;
  arguments.options.command = "passgym train " + base::ShellCommand({argv + 1, argv + argc});
  return RunCommandLine(argc, argv, [&](CLI::App& app, const std::vector<std::string>& flags) {
    Describe(app, arguments);
    app.callback([&] { Run(arguments, flags); });
  });
}
