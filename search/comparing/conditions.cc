#include "search/comparing/conditions.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/cores.h"
#include "base/text.h"
#include "service/client/clang.h"
#include "service/client/installation.h"

namespace passgym {
namespace {

constexpr size_t kMaxPluginBytes = size_t{1} << 30;
// JSON has no infinity.
constexpr double kNoLimit = 1e15;

std::string ActionSetDigest(const TuneOptions& options, Service& service, Goal goal) {
  Digest digest;
  for (const Action& action : MakeActions(options.actions, service, goal)) {
    digest = digest.Then(action.name).Then(action.passes);
  }
  for (const std::string& plugin : service.options().plugins) {
    digest = digest.Then(ReadFile(plugin, kMaxPluginBytes));
  }
  return digest.Hex();
}

}  // namespace

Settings SettingsOf(const TuneOptions& options, int jobs) {
  const Objective& objective = FindObjective(options.job.objective);
  const Liberties& liberties = options.job.liberties;
  liberties.Validate();
  if (options.budget.value_or(1) < 1) throw InputError("the budget must be at least 1");
  if (options.time && !(options.time->count() > 0 && options.time->count() < kNoLimit)) {
    throw InputError("the time must be above 0, and finite");
  }
  Service service(options.job.service);
  const ServiceOptions& limits = service.options();
  const bool has_clock = options.time || objective.IsTimed();
  return {.objective = std::string(objective.name),
          .budget =
              options.time ? options.budget : options.budget.value_or(TuneOptions::kDefaultBudget),
          .time = options.time ? std::optional(options.time->count()) : std::nullopt,
          .flags = options.job.flags,
          .action_set = ActionSetDigest(options, service, objective.goal),
          .plugins = limits.plugins,
          .specialize = liberties.specialize,
          .fast_math = liberties.fast_math,
          .tolerance = liberties.tolerance,
          .timeout = std::min(limits.timeout.count(), kNoLimit),
          .memory_mb = limits.memory_mb,
          .cache_mb = limits.cache_mb,
          .max_growth = std::min(limits.max_growth, kNoLimit),
          .llvm = service.LlvmVersion(),
          .clang = Clang::Find().version(),
          .passgym = std::string(Version()),
          .machine = has_clock ? std::format("{}, {}", CpuName(), Count(jobs, "job")) : ""};
}

JobOptions JobOptionsOf(const Settings& settings) {
  return {.flags = settings.flags,
          .objective = settings.objective,
          .service = {.plugins = settings.plugins,
                      .cache_mb = settings.cache_mb,
                      .memory_mb = settings.memory_mb,
                      .timeout = Seconds(settings.timeout),
                      .max_growth = settings.max_growth},
          .liberties = {settings.specialize, settings.fast_math, settings.tolerance}};
}

}  // namespace passgym
