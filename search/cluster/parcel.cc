#include "search/cluster/parcel.h"

#include <algorithm>
#include <format>

#include "service/client/clang.h"

namespace passgym {

bool CanTravel(const Unit& unit) {
  const Program& program = unit.program;
  const auto names_toolchain = [](const std::string& flag) { return flag.starts_with("--gcc-"); };
  return !Clang::ReadsOptionFiles(program.flags) &&
         std::ranges::none_of(program.flags, names_toolchain) &&
         (!program.main || program.main->directory.empty()) &&
         std::ranges::all_of(program.link_flags, [](const std::string& flag) {
           return flag.starts_with("-l") || flag == "-pthread";
         });
}

nlohmann::json PackJob(const JobOptions& options, const Unit& unit) {
  const ServiceOptions& service = options.service;
  std::vector<std::string> plugins = service.plugins;
  for (std::string& plugin : plugins) plugin = ReadFile(plugin, SIZE_MAX);
  return {{"unit", unit.Serialize()},
          {"objective", options.objective},
          {"plugins", plugins},
          {"cache_mb", service.cache_mb},
          {"memory_mb", service.memory_mb},
          {"timeout", service.timeout.count()},
          {"max_growth", service.max_growth},
          {"specialize", options.liberties.specialize},
          {"fast_math", options.liberties.fast_math},
          {"tolerance", options.liberties.tolerance ? nlohmann::json(*options.liberties.tolerance)
                                                    : nlohmann::json()}};
}

UnpackedJob::UnpackedJob(const nlohmann::json& parcel, Heartbeat heartbeat)
    : options_{.objective = parcel.at("objective"),
               .service = {.cache_mb = parcel.at("cache_mb"),
                           .memory_mb = parcel.at("memory_mb"),
                           .timeout = Seconds(parcel.at("timeout").get<double>()),
                           .max_growth = parcel.at("max_growth"),
                           .heartbeat = std::move(heartbeat),
                           .company = {.has_spare_cores = false}},
               .liberties = {parcel.at("specialize"), parcel.at("fast_math")},
               .stored_unit = parcel.at("unit")} {
  if (!parcel.at("tolerance").is_null())
    options_.liberties.tolerance = parcel["tolerance"].get<double>();
  std::vector<std::string>& paths = options_.service.plugins;
  for (const nlohmann::json& plugin : parcel.at("plugins"))
    paths.push_back(plugins_.Write(std::format("{}.so", paths.size()), plugin.get<std::string>()));
}

}  // namespace passgym
