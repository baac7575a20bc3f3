#include "python/programs.h"

#include <pybind11/stl.h>

#include "datasets/dataset.h"
#include "env/objective.h"
#include "python/gil.h"
#include "service/client/loader.h"

namespace passgym {

void BindPrograms(pybind11::module_& module) {
  module.def("list_programs", ListPrograms, pybind11::call_guard<GilReleased>());
  module.def("built_in_datasets", [] {
    std::vector<std::pair<std::string, std::string>> datasets;
    for (const DatasetSummary& each : BuiltInDatasets())
      datasets.emplace_back(each.name, each.description);
    return datasets;
  });
  // The sources are linked into one. The result is for Environment.restore.
  module.def("store_program", [](const std::vector<std::string>& sources,
                                 const std::vector<std::string>& flags,
                                 const std::string& objective, const ServiceOptions& service) {
    std::string stored;
    {
      const GilReleased released;
      Program program = FindProgram(sources.at(0), flags);
      program.more_sources.insert(program.more_sources.end(), sources.begin() + 1, sources.end());
      stored = Loader(std::make_shared<Service>(service), FindObjective(objective).goal)
                   .Load(program)
                   ->Serialize();
    }
    return pybind11::bytes(stored);
  });
}

}  // namespace passgym
