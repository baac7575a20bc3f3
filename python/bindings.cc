// passgym._core. Every call that may wait for the service lets go of the GIL first.

#include <pybind11/functional.h>
#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "base/json_text.h"
#include "base/text.h"
#include "datasets/dataset.h"
#include "datasets/long_task.h"
#include "env/environment.h"
#include "python/conversions.h"
#include "python/gil.h"
#include "python/policies.h"
#include "python/programs.h"
#include "python/shared_environment.h"
#include "python/strategies.h"
#include "python/tasks.h"
#include "python/vector_bindings.h"
#include "search/apply.h"
#include "search/plan_file.h"
#include "search/policies.h"
#include "search/tune.h"
#include "service/api/vocabulary.h"
#include "service/client/installation.h"

namespace passgym {
namespace {

namespace py = pybind11;
using Strings = std::vector<std::string>;

py::tuple Reset(SharedEnvironment& self, std::optional<uint64_t> seed,
                const std::optional<std::string>& program, const Strings& flags) {
  const auto [observation, unit] = self([&](Environment& environment) {
    Observation first = environment.Reset(
        seed, program ? std::optional(FindProgram(*program, flags)) : std::nullopt);
    return std::pair(std::move(first), environment.session().unit());
  });
  return py::make_tuple(std::visit(ToPython(), observation), Text(unit->program.Label()),
                        unit->notes);
}

py::tuple Step(SharedEnvironment& self, const std::vector<int>& actions) {
  const StepResult result =
      self([&](Environment& environment) { return environment.Step(actions); });
  py::dict info;
  info["changed"] = result.changed;
  if (result.cost) info["cost"] = *result.cost;
  if (result.failure) info["failure"] = Describe(*result.failure);
  return py::make_tuple(std::visit(ToPython(), result.observation), result.reward,
                        result.failure.has_value(), result.truncated, info);
}

// A method of Environment whose arguments and result need no conversion of ours.
template <typename Result, typename... Args>
auto Method(Result (Environment::*method)(Args...)) {
  return [method](SharedEnvironment& self, Args... args) {
    return self([&](Environment& environment) { return (environment.*method)(args...); });
  };
}

void BindEnvironment(py::module_& module) {
  py::native_enum<Environment::Point>(module, "Point", "enum.Enum")
      .value("NOW", Environment::Point::kNow)
      .value("UNOPTIMIZED", Environment::Point::kUnoptimized)
      .value("BASELINE", Environment::Point::kBaseline)
      .finalize();
  py::class_<SharedEnvironment>(module, "Environment")
      .def(py::init([](const std::vector<ActionEntry>& actions, const ServiceOptions& service,
                       const std::string& objective, const Strings& dataset, const Strings& flags,
                       const Strings& observation, int horizon, const std::string& start,
                       const std::string& reward, const Liberties& liberties) {
        const GilReleased released;
        return std::make_unique<SharedEnvironment>(
            Environment({objective, dataset, flags, actions, observation, horizon, start, reward,
                         service, liberties}));
      }))
      .def("reset", Reset)
      .def("step", Step)
      .def("cost", Method(&Environment::Cost))
      .def("baseline_cost", Method(&Environment::BaselineCost))
      .def("can_run",
           [](SharedEnvironment& self) {
             return self([](Environment& e) { return e.problem().bed().Obstacle().empty(); });
           })
      .def("times", Method(&Environment::Times))
      .def("earlier_ir",
           [](SharedEnvironment& self) {
             return Text(self([](Environment& e) { return e.EarlierIr(); }));
           })
      .def("cost_at",
           [](SharedEnvironment& self, Environment::Point point, const std::string& objective) {
             return self([&](Environment& e) { return e.CostAt(point, FindObjective(objective)); });
           })
      .def("check", Method(&Environment::Check))
      .def("write", Method(&Environment::Write))
      .def("observe",
           [](SharedEnvironment& self, const Strings& names) {
             const ObservationSpec spec(names);
             return std::visit(ToPython(), self([&](Environment& e) { return e.Observe(spec); }));
           })
      .def("action_masks",
           [](SharedEnvironment& self) {
             const std::vector<bool> masks = self([](Environment& e) { return e.ActionMasks(); });
             py::array_t<bool> array(std::ssize(masks));
             std::ranges::copy(masks, array.mutable_data());
             return array;
           })
      .def("actions",
           [](SharedEnvironment& self) {
             std::vector<std::pair<std::string, std::string>> actions;
             for (const Action& action : self.environment->actions())
               actions.emplace_back(action.name, action.passes);
             return actions;
           })
      .def("pipeline",
           [](SharedEnvironment& self) {
             return self([](Environment& e) { return e.problem().Spell(e.session()).Text(); });
           })
      .def("fork",
           [](SharedEnvironment& self) {
             return self(
                 [](Environment& e) { return std::make_unique<SharedEnvironment>(e.Fork()); });
           })
      .def("save",
           [](SharedEnvironment& self) {
             const SavedEnvironment saved = self([](Environment& e) { return e.Save(); });
             return py::make_tuple(saved.rng, py::bytes(saved.unit), saved.actions, saved.paid_cost,
                                   saved.total_reward, saved.failed);
           })
      .def("restore", [](SharedEnvironment& self, uint64_t rng, const std::string& unit,
                         const std::vector<int>& actions, std::optional<double> paid_cost,
                         double total_reward, bool failed) {
        self([&](Environment& e) {
          e.Restore({rng, unit, actions, paid_cost, total_reward, failed});
        });
      });

  module.def("describe_observation", [](const Strings& names, const Strings& action_names) {
    constexpr std::array kTypes = {"counts", "unit_values", "text", "bytes", "tokens", "graph"};
    const ObservationSpec spec(names);
    return std::pair(kTypes.at(static_cast<size_t>(spec.type())), spec.Labels(action_names));
  });
}

void BindOptions(py::module_& module) {
  py::class_<ActionEntry>(module, "ActionEntry").def(py::init<Strings, std::string>());
  module.def("read_actions", ReadActions);
  module.def("llvm_version", [] { return Service().LlvmVersion(); }, py::call_guard<GilReleased>());

  py::class_<ServiceOptions>(module, "ServiceOptions")
      .def(py::init([](const Strings& plugins, int64_t cache_mb, int64_t memory_mb, double timeout,
                       double max_growth) {
        return ServiceOptions{plugins,          cache_mb,   memory_mb,
                              Seconds(timeout), max_growth, RaiseOnCtrlC};
      }));
  py::class_<Liberties>(module, "Liberties")
      .def(py::init<bool, std::string, std::optional<double>>());
  const ServiceOptions service;
  module.attr("DEFAULT_CACHE_MB") = service.cache_mb;
  module.attr("DEFAULT_MEMORY_MB") = service.memory_mb;
  module.attr("DEFAULT_TIMEOUT") = service.timeout.count();
  module.attr("DEFAULT_MAX_GROWTH") = service.max_growth;
  module.attr("DEFAULT_HORIZON") = EnvironmentOptions().horizon;
  module.attr("DEFAULT_DATASET") = EnvironmentOptions().dataset.front();
  module.attr("OBSERVATIONS") = Names(Observers());
  module.attr("VOCABULARY") = kVocabulary;
  module.attr("STRATEGIES") = Names(Strategies());
  py::dict environments;
  for (const Objective& objective : Objectives()) {
    environments[Text(objective.environment_id)] =
        py::make_tuple(objective.name, objective.IsTimed());
  }
  module.attr("ENVIRONMENTS") = environments;
}

void BindTuning(py::module_& module) {
  py::class_<JobOptions>(module, "JobOptions")
      .def(py::init<std::string, Strings, std::string, std::optional<std::filesystem::path>,
                    ServiceOptions, Liberties>());
  module.def(
      "apply",
      [](JobOptions job, const std::string& text, bool is_plan) {
        job.caches_plan = true;
        return (is_plan ? Apply(job, plan::ParsePlan(text)) : Apply(job, text)).ToJson();
      },
      py::call_guard<GilReleased>());
  module.def("read_plan", [](const std::filesystem::path& path) {
    return JsonText(plan::ToJson(ReadPlan(path)));
  });
  module.def(
      "tune",
      [](const JobOptions& job, const std::string& strategy, std::optional<int> budget,
         std::optional<double> time, uint64_t seed, int jobs,
         const std::vector<ActionEntry>& actions, const std::shared_ptr<Strategy>& own_strategy,
         const std::optional<std::string>& policy,
         const std::optional<std::filesystem::path>& trace,
         const std::optional<std::filesystem::path>& decision_log) {
        TuneOptions options{.job = job,
                            .strategy = strategy,
                            .own_strategy = own_strategy,
                            .budget = budget,
                            .time = time ? std::optional(Seconds(*time)) : std::nullopt,
                            .seed = seed,
                            .jobs = jobs,
                            .actions = actions,
                            .on_progress = [](const SearchProgress&) { RunSignalHandlers(); },
                            .trace = trace,
                            .decision_log = decision_log};
        options.job.caches_plan = true;
        options.policy = SeedingPolicy(policy, options);
        return Tune(options).ToJson();
      },
      py::call_guard<GilReleased>());
}

void Raise(const char* type, const std::exception& error) {
  py::set_error(py::module_::import("passgym._errors").attr(type), Text(error.what()));
}

void TranslateErrors(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    Raise("InputError", error);
  } catch (const ToolchainError& error) {
    Raise("ToolchainError", error);
  } catch (const CompilerFailure& error) {
    Raise("CompilerError", error);
  } catch (const Error& error) {
    Raise("PassgymError", error);
  }
}

}  // namespace
}  // namespace passgym

PYBIND11_MODULE(_core, module) {
  module.attr("VERSION") = passgym::Version();
  pybind11::register_local_exception_translator(passgym::TranslateErrors);
  passgym::LongTask::Watch([] { return passgym::RaiseOnCtrlC; });
  passgym::BindOptions(module);
  passgym::BindEnvironment(module);
  passgym::BindVectorEnvironment(module);
  passgym::BindTuning(module);
  passgym::BindPolicies(module);
  passgym::BindStrategies(module);
  passgym::BindPrograms(module);
  passgym::BindTasks(module);
}
