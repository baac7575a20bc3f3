#include "python/programs.h"

#include <format>

#include <pybind11/stl.h>

#include "datasets/dataset.h"
#include "env/objective.h"
#include "python/gil.h"
#include "service/client/loader.h"

namespace passgym::python {
namespace {

using SourceAndFlags = std::pair<std::string, std::vector<std::string>>;

// Each goes to bitcode first, since a program's sources share their flags.
std::shared_ptr<const service::Unit> LoadJoined(const std::vector<SourceAndFlags>& parts,
                                                service::Loader& loader) {
  const auto load = [&](const SourceAndFlags& part) {
    const service::Program program = datasets::FindProgram(part.first, part.second);
    if (program.IsLinked() && parts.size() > 1)
      throw base::InputError(program.name + ": a part of a module cannot have -flto");
    return loader.Load(program);
  };
  if (parts.size() == 1) return load(parts.front());
  const base::TempDir scratch;
  std::vector<std::string> modules;
  modules.reserve(parts.size());
  for (const SourceAndFlags& part : parts)
    modules.push_back(scratch.Write(std::format("{}.bc", modules.size()), load(part)->bitcode));
  service::Program whole = service::Program::FromFile(modules.at(0), {});
  whole.more_sources.assign(modules.begin() + 1, modules.end());
  return loader.Load(whole);
}

}  // namespace

void BindPrograms(pybind11::module_& module) {
  module.def("list_programs", datasets::ListPrograms, pybind11::call_guard<GilReleased>());
  module.def("built_in_datasets", [] {
    std::vector<std::pair<std::string, std::string>> datasets;
    for (const datasets::DatasetSummary& each : datasets::BuiltInDatasets())
      datasets.emplace_back(each.name, each.description);
    return datasets;
  });
  module.def("store_program",
             [](const std::vector<SourceAndFlags>& parts, const std::string& objective,
                const service::ServiceOptions& options) {
               std::string stored;
               {
                 const GilReleased released;
                 service::Loader loader(std::make_shared<service::Service>(options),
                                        env::FindObjective(objective).goal);
                 stored = LoadJoined(parts, loader)->Serialize();
               }
               return pybind11::bytes(stored);
             });
}

}  // namespace passgym::python
