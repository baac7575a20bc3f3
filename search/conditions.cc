#include "search/conditions.h"

#include <algorithm>

#include "base/cores.h"
#include "search/hyperparameters.h"
#include "service/client/clang.h"
#include "service/client/installation.h"

namespace passgym {
namespace {

constexpr size_t kMaxPluginBytes = size_t{1} << 30;
constexpr double kNoLimit = 1e15;  // JSON has no infinity.

}  // namespace

nlohmann::json PackOptions(const JobOptions& options) {
  const ServiceOptions& service = options.service;
  const auto& [specialize, fast_math, tolerance] = options.liberties;
  return {{"objective", FindObjective(options.objective).name},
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
                                 .timeout = Seconds(packed.at("timeout").get<double>()),
                                 .max_growth = packed.at("max_growth")},
                     .liberties = {packed.at("specialize"), packed.at("fast_math")}};
  if (!packed.at("tolerance").is_null())
    options.liberties.tolerance = packed["tolerance"].get<double>();
  return options;
}

nlohmann::json ConditionsOf(const JobOptions& options) {
  nlohmann::json conditions = PackOptions(options);
  conditions.erase("cache_mb");
  Digest extensions = HyperparametersDigest();
  for (const std::string& plugin : options.service.plugins)
    extensions = extensions.Then(ReadFile(plugin, kMaxPluginBytes));
  conditions.update(
      {{"passgym", Version()},
       {"clang", Clang::Find().version()},
       {"extensions", extensions.Hex()},
       {"cpu", FindObjective(options.objective).goal == Goal::kSpeed ? CpuName() : ""}});
  return conditions;
}

}  // namespace passgym
