#include "search/conditions.h"

#include <algorithm>

#include "base/cores.h"
#include "base/text.h"
#include "models/policy_file.h"
#include "search/hyperparameters.h"
#include "service/client/clang.h"
#include "service/client/installation.h"

namespace passgym::search {
namespace {

constexpr size_t kMaxPluginBytes = size_t{1} << 30;
constexpr double kNoLimit = 1e15;  // JSON has no infinity.

}  // namespace

nlohmann::json PackOptions(const JobOptions& options) {
  const service::ServiceOptions& service = options.service;
  const auto& [specialize, fast_math, tolerance] = options.liberties;
  return {{"objective", env::FindObjective(options.objective).name},
          {"specialize", specialize},
          {"fast_math", fast_math},
          {"tolerance", tolerance ? nlohmann::json(*tolerance) : nlohmann::json()},
          {"timeout", std::min(service.timeout.count(), kNoLimit)},
          {"memory_mb", service.memory_mb},
          {"cache_mb", service.cache_mb},
          {"max_growth", std::min(service.max_growth, kNoLimit)}};
}

JobOptions UnpackOptions(const nlohmann::json& packed) {
  JobOptions options{.objective = packed.at("objective"),
                     .service = {.cache_mb = packed.at("cache_mb"),
                                 .memory_mb = packed.at("memory_mb"),
                                 .timeout = base::Seconds(packed.at("timeout").get<double>()),
                                 .max_growth = packed.at("max_growth")},
                     .liberties = {packed.at("specialize"), packed.at("fast_math")}};
  if (!packed.at("tolerance").is_null())
    options.liberties.tolerance = packed["tolerance"].get<double>();
  return options;
}

nlohmann::json ConditionsOf(const JobOptions& options) {
  nlohmann::json conditions = PackOptions(options);
  conditions.erase("cache_mb");
  base::Digest extensions = HyperparametersDigest();
  for (const std::string& plugin : options.service.plugins)
    extensions = extensions.Then(base::ReadFile(plugin, kMaxPluginBytes));
  conditions.update(
      {{"passgym", service::Version()},
       {"clang", service::Clang::Find().version()},
       {"extensions", extensions.Hex()},
       {"cpu",
        env::FindObjective(options.objective).goal == plan::Goal::kSpeed ? base::CpuName() : ""}});
  return conditions;
}

nlohmann::json ConditionsOfSearch(const TuneOptions& options) {
  base::Digest actions;
  for (const env::ActionEntry& action : options.actions)
    actions = actions.Then(action.name).Then(base::Join(action.passes, "\n"));
  return {ConditionsOf(options.job),
          options.strategy,
          options.budget.value_or(-1),
          std::min(options.time.value_or(base::Seconds()).count(), kNoLimit),
          options.seed,
          actions.Hex(),
          options.policy ? base::Digest::Of(models::PolicyFileOf(*options.policy)).Hex() : ""};
}

}  // namespace passgym::search
