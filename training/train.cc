#include "training/train.h"

#include <array>
#include <format>

#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "models/features.h"
#include "search/conditions.h"
#include "search/policy_file.h"
#include "training/learner.h"
#include "training/ppo/ppo.h"
#include "training/predict/predict.h"
#include "training/rank/rank.h"

namespace passgym::training {
namespace {

constexpr int kStoreId = 0x70677472;  // "pgtr"

namespace fs = std::filesystem;

constexpr auto kAlgorithms = std::to_array<Algorithm>(
    {{"predict", TrainPredictor}, {"rank", TrainRanking}, {"ppo", TrainByPpo}});

// A timed price takes about ten times as long as any other.
TrainingEffort EffortFor(const TrainOptions& options, const env::Objective& objective) {
  const bool is_timed = objective.IsTimed();
  TrainingEffort effort = options.is_quick
                              ? TrainingEffort{.programs = is_timed ? 12 : 40,
                                               .validation_programs = is_timed ? 4 : 8,
                                               .mined = is_timed ? 4 : 6,
                                               .budget = is_timed ? 15 : 60,
                                               .portfolio = is_timed ? 4 : 8,
                                               .epochs = 30,
                                               .steps = is_timed ? 2'000 : 20'000,
                                               .horizon = 15}
                              : TrainingEffort{.programs = is_timed ? 440 : 2000,
                                               .validation_programs = 64,
                                               .mined = is_timed ? 80 : 150,
                                               .budget = is_timed ? 60 : 100,
                                               .portfolio = is_timed ? 32 : 48,
                                               .epochs = 100,
                                               .steps = is_timed ? 1'000'000 : 3'000'000,
                                               .horizon = 45};
  effort.searches = 1;
  if (options.Predicts()) {
    effort.programs = options.is_quick ? 40 : 10'000;
    effort.validation_programs = options.is_quick ? 8 : 300;
    effort.searches = options.is_quick ? 3 : 1;
    effort.budget = 24;
    effort.epochs = options.is_quick ? 60 : 20;
  }
  options.adjust(effort);
  const auto check = [](std::string_view name, int value, int least, int most) {
    if (value < least || value > most)
      throw base::InputError(std::format("{} must be from {} to {}", name, least, most));
  };
  check("programs", effort.programs, 1, 100'000);
  check("validation programs", effort.validation_programs, 1, 10'000);
  check("mined programs", effort.mined, 1, 100'000);
  check("the budget", effort.budget, 1, 100'000);
  check("the portfolio", effort.portfolio, 1, 1000);
  check("epochs", effort.epochs, 1, 100'000);
  check("searches", effort.searches, 1, 1000);
  check("steps", effort.steps, 1, 2'000'000'000);
  check("the horizon", effort.horizon, 1, 1000);
  check("the warm start", effort.warm_start, 0, 100'000);
  return effort;
}

// All that a stored result depends on, besides its program and its question.
nlohmann::json StoreConditions(const TrainOptions& options,
                               const std::vector<plan::Action>& actions) {
  nlohmann::json conditions = search::ConditionsOf(options.job);
  // A measured gain stays true under other hyperparameters.
  if (options.Predicts()) {
    base::Digest plugins;
    for (const std::string& plugin : options.job.service.plugins)
      plugins = plugins.Then(base::ReadFile(plugin, SIZE_MAX));
    conditions.erase("extensions");
    conditions["plugins"] = plugins.Hex();
  }
  conditions["features"] = models::kFeatureVersion;
  for (const auto& [name, passes] : actions) conditions["actions"].push_back({name, passes});
  return conditions;
}

fs::path MakeWorkFolder(const TrainOptions& options) {
  const fs::path work =
      options.work.empty() ? fs::path(options.output).replace_extension(".training") : options.work;
  if (fs::weakly_canonical(work) == fs::weakly_canonical(options.output))
    throw base::InputError(work.string() + ": cannot be both the policy and the work folder");
  std::error_code error;
  fs::create_directories(work, error);
  if (error)
    throw base::InputError(
        std::format("{}: cannot be the work folder: {}", work.string(), error.message()));
  return work;
}

}  // namespace

std::span<const Algorithm> Algorithms() { return kAlgorithms; }

void Training::Write(const fs::path& path, decltype(models::Policy::body) body) const {
  models::Policy whole = policy;
  whole.body = std::move(body);
  search::WritePolicy(path, whole);
}

TrainReport Train(const TrainOptions& options) {
  const Algorithm& algorithm = base::FindByName(kAlgorithms, options.algorithm, "algorithm");
  const env::Objective& objective = env::FindObjective(options.job.objective);
  const TrainingEffort effort = EffortFor(options, objective);
  options.job.liberties.Validate();
  base::CheckJobs(options.jobs);
  CheckDevice(options.device);
  base::CheckWritable(options.output);
  if (service::LanguageOf(options.output) || base::ExtensionOf(options.output) == ".toml") {
    throw base::InputError(options.output.string() + ": that is a program's name, and no policy's");
  }
  service::Service service(options.job.service);
  const std::vector<plan::Action> actions =
      env::MakeActions(options.actions, service, objective.goal);
  const auto cluster = options.cluster
                           ? std::make_unique<search::Cluster>(*options.cluster, options.jobs,
                                                               options.job.service.heartbeat)
                           : nullptr;
  const TrainingSet programs(options, effort);
  const fs::path work = MakeWorkFolder(options);
  Training training{.options = options,
                    .effort = effort,
                    .actions = actions,
                    .policy = {.objective = std::string(objective.name),
                               .llvm = service.LlvmVersion(),
                               .trained_on = programs.datasets(),
                               .method = options.command},
                    .work = work,
                    .programs = programs,
                    .store = {work / "store.db", "a store of passgym train", kStoreId,
                              StoreConditions(options, actions)},
                    .cluster = cluster.get()};
  return {programs.training().size(), programs.validation().size(), algorithm.train(training),
          work};
}

}  // namespace passgym::training
