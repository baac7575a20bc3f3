#include "search/cluster/parcel.h"

#include <algorithm>
#include <format>

#include "search/conditions.h"
#include "service/client/clang.h"

namespace passgym::search {

bool CanTravel(const service::Unit& unit) {
  const service::Program& program = unit.program;
  const auto names_toolchain = [](const std::string& flag) { return flag.starts_with("--gcc-"); };
  return !unit.link && !service::Clang::ReadsOptionFiles(program.flags) &&
         std::ranges::none_of(program.flags, names_toolchain) &&
         (!program.main || program.main->directory.empty()) &&
         std::ranges::all_of(program.link_flags, [](const std::string& flag) {
           return flag.starts_with("-l") || flag == "-pthread";
         });
}

nlohmann::json PackJob(const JobOptions& options, const service::Unit& unit) {
  std::vector<std::string> plugins = options.service.plugins;
  for (std::string& plugin : plugins) plugin = base::ReadFile(plugin, SIZE_MAX);
  return {{"unit", unit.Serialize()}, {"plugins", plugins}, {"options", PackOptions(options)}};
}

UnpackedJob::UnpackedJob(const nlohmann::json& parcel, base::Heartbeat heartbeat)
    : options_(UnpackOptions(parcel.at("options"))) {
  options_.stored_unit = parcel.at("unit");
  options_.service.heartbeat = std::move(heartbeat);
  options_.service.company.has_spare_cores = false;
  std::vector<std::string>& paths = options_.service.plugins;
  for (const nlohmann::json& plugin : parcel.at("plugins"))
    paths.push_back(plugins_.Write(std::format("{}.so", paths.size()), plugin.get<std::string>()));
}

}  // namespace passgym::search
