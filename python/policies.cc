#include "python/policies.h"

#include <tuple>

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "models/network.h"
#include "python/gil.h"
#include "python/shared_environment.h"
#include "search/policies.h"
#include "search/policy_file.h"
#include "search/suggest.h"

namespace passgym {
namespace {

namespace py = pybind11;

using Floats = std::vector<float>;

std::string RunSuggest(const JobOptions& job, const std::optional<std::string>& policy, int tries,
                       uint64_t seed) {
  SuggestOptions options{
      .job = job, .tries = tries, .seed = seed, .on_progress = [](const SearchProgress&) {
        RunSignalHandlers();
      }};
  options.job.caches_plan = true;
  options.policy = ChoosePolicy(policy, options.job.objective);
  return Suggest(options).ToJson();
}

std::shared_ptr<Network> MakeNetwork(const std::vector<std::tuple<Floats, Floats, int>>& given) {
  std::vector<Layer> layers;
  layers.reserve(given.size());
  for (const auto& [weights, biases, activation] : given)
    layers.push_back({weights, biases, static_cast<Layer::Activation>(activation)});
  return std::make_shared<Network>(Normalisation(), std::move(layers));
}

Floats ScoresOf(const Network& network, const Floats& input) {
  if (input.size() != network.inputs())
    throw InputError("the network does not take the environment's observation");
  return network.Scores(input);
}

void Export(const std::shared_ptr<Network>& network, SharedEnvironment& environment,
            const std::filesystem::path& path, const std::string& method) {
  Policy policy = environment([&](Environment& rules) { return rules.PolicyWith(network); });
  policy.method = method;
  WritePolicy(path, policy);
}

}  // namespace

void BindPolicies(py::module_& module) {
  module.def("suggest", RunSuggest, py::call_guard<GilReleased>());
  module.attr("DEFAULT_TRIES") = SuggestOptions::kDefaultTries;
  py::class_<Network, std::shared_ptr<Network>>(module, "Network")
      .def(py::init(&MakeNetwork))
      .def("scores", ScoresOf)
      .def("export", Export);
}

}  // namespace passgym
