#include "training/train.h"

#include <array>
#include <format>

#include "base/cores.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "search/policy/features.h"
#include "search/policy_file.h"
#include "service/client/installation.h"
#include "training/learner.h"
#include "training/ppo/ppo.h"
#include "training/rank/rank.h"

namespace passgym {
namespace {

constexpr int kStoreId = 0x70677472;  // "pgtr"

namespace fs = std::filesystem;

constexpr auto kAlgorithms =
    std::to_array<Algorithm>({{"rank", TrainRanking}, {"ppo", TrainByPpo}});

// A timed price takes about ten times as long as any other.
Workplan PlanFor(const TrainOptions& options, const Objective& objective) {
  const bool is_timed = objective.IsTimed();
  Workplan plan = options.is_quick ? Workplan{.programs = is_timed ? 12 : 40,
                                              .validation_programs = is_timed ? 4 : 8,
                                              .mined = is_timed ? 4 : 6,
                                              .budget = is_timed ? 15 : 30,
                                              .portfolio = is_timed ? 4 : 8,
                                              .epochs = 30,
                                              .steps = is_timed ? 2'000 : 20'000,
                                              .horizon = 15}
                                   : Workplan{.programs = is_timed ? 440 : 2000,
                                              .validation_programs = 64,
                                              .mined = is_timed ? 80 : 150,
                                              .budget = is_timed ? 60 : 100,
                                              .portfolio = is_timed ? 32 : 48,
                                              .epochs = 100,
                                              .steps = is_timed ? 1'000'000 : 3'000'000,
                                              .horizon = 45};
  options.adjust(plan);
  const auto check = [](std::string_view name, int value, int least, int most) {
    if (value < least || value > most)
      throw InputError(std::format("{} must be from {} to {}", name, least, most));
  };
  check("programs", plan.programs, 1, 100'000);
  check("validation programs", plan.validation_programs, 1, 10'000);
  check("mined programs", plan.mined, 1, 100'000);
  check("the budget", plan.budget, 1, 100'000);
  check("the portfolio", plan.portfolio, 1, 1000);
  check("epochs", plan.epochs, 1, 100'000);
  check("steps", plan.steps, 1, 2'000'000'000);
  check("the horizon", plan.horizon, 1, 1000);
  check("the warm start", plan.warm_start, 0, 100'000);
  return plan;
}

// All that a stored result depends on, besides its program and its question.
nlohmann::json Conditions(const TrainOptions& options, const Objective& objective,
                          const std::vector<Action>& actions, const std::string& llvm) {
  const auto& [specialize, fast_math, tolerance] = options.job.liberties;
  nlohmann::json conditions = {objective.name,
                               llvm,
                               Version(),
                               kFeatureVersion,
                               specialize,
                               fast_math,
                               tolerance.value_or(-1),
                               options.job.service.max_growth,
                               objective.goal == Goal::kSpeed ? CpuName() : ""};
  // A pipeline that failed at one limit may pass another.
  const ServiceOptions& limits = options.job.service;
  if (limits.timeout != ServiceOptions().timeout) conditions.push_back(limits.timeout.count());
  if (limits.memory_mb != ServiceOptions().memory_mb) conditions.push_back(limits.memory_mb);
  for (const auto& [name, passes] : actions) conditions.push_back({name, passes});
  for (const std::string& plugin : options.job.service.plugins)
    conditions.push_back(StampOf({plugin}).digest.Hex());
  return conditions;
}

fs::path MakeWorkFolder(const TrainOptions& options) {
  const fs::path work =
      options.work.empty() ? fs::path(options.output).replace_extension(".training") : options.work;
  if (fs::weakly_canonical(work) == fs::weakly_canonical(options.output))
    throw InputError(work.string() + ": cannot be both the policy and the work folder");
  std::error_code error;
  fs::create_directories(work, error);
  if (error)
    throw InputError(
        std::format("{}: cannot be the work folder: {}", work.string(), error.message()));
  return work;
}

}  // namespace

std::span<const Algorithm> Algorithms() { return kAlgorithms; }

void Training::Write(const fs::path& path, decltype(Policy::body) body) const {
  Policy whole = policy;
  whole.body = std::move(body);
  WritePolicy(path, whole);
}

TrainReport Train(const TrainOptions& options) {
  const Algorithm& algorithm = FindByName(kAlgorithms, options.algorithm, "algorithm");
  const Objective& objective = FindObjective(options.job.objective);
  const Workplan plan = PlanFor(options, objective);
  options.job.liberties.Validate();
  CheckJobs(options.jobs);
  CheckDevice(options.device);
  CheckWritable(options.output);
  if (LanguageOf(options.output) || ExtensionOf(options.output) == ".toml") {
    throw InputError(options.output.string() + ": that is a program's name, and no policy's");
  }
  Service service(options.job.service);
  const std::vector<Action> actions = MakeActions(options.actions, service, objective.goal);
  const auto cluster = options.cluster ? std::make_unique<Cluster>(*options.cluster, options.jobs,
                                                                   options.job.service.heartbeat)
                                       : nullptr;
  const Syllabus syllabus(options, plan);
  const fs::path work = MakeWorkFolder(options);
  Training training{.options = options,
                    .plan = plan,
                    .actions = actions,
                    .policy = {.objective = std::string(objective.name),
                               .llvm = service.LlvmVersion(),
                               .trained_on = syllabus.datasets(),
                               .method = options.command},
                    .work = work,
                    .syllabus = syllabus,
                    .store = {work / "store.db", "a store of passgym train", kStoreId,
                              Conditions(options, objective, actions, service.LlvmVersion())},
                    .cluster = cluster.get()};
  return {syllabus.training().size(), syllabus.validation().size(), algorithm.train(training),
          work};
}

}  // namespace passgym
