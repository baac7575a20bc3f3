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

namespace passgym::python {
namespace {

namespace py = pybind11;
using Strings = std::vector<std::string>;

py::tuple Reset(SharedEnvironment& self, std::optional<uint64_t> seed,
                const std::optional<std::string>& program, const Strings& flags) {
  const auto [observation, unit] = self([&](env::Environment& environment) {
    env::Observation first = environment.Reset(
        seed, program ? std::optional(datasets::FindProgram(*program, flags)) : std::nullopt);
    return std::pair(std::move(first), environment.session().unit());
  });
  return py::make_tuple(std::visit(ToPython(), observation), Text(unit->program.Label()),
                        unit->notes);
}

py::tuple Step(SharedEnvironment& self, const std::vector<int>& actions) {
  const env::StepResult result =
      self([&](env::Environment& environment) { return environment.Step(actions); });
  py::dict info;
  info["changed"] = result.changed;
  if (result.cost) info["cost"] = *result.cost;
  if (result.failure) info["failure"] = Describe(*result.failure);
  return py::make_tuple(std::visit(ToPython(), result.observation), result.reward,
                        result.failure.has_value(), result.truncated, info);
}

// A method of Environment whose arguments and result need no conversion of ours.
template <typename Result, typename... Args>
auto Method(Result (env::Environment::*method)(Args...)) {
  return [method](SharedEnvironment& self, Args... args) {
    return self([&](env::Environment& environment) { return (environment.*method)(args...); });
  };
}

void BindEnvironment(py::module_& module) {
  py::native_enum<env::Environment::Point>(module, "Point", "enum.Enum")
      .value("NOW", env::Environment::Point::kNow)
      .value("UNOPTIMIZED", env::Environment::Point::kUnoptimized)
      .value("BASELINE", env::Environment::Point::kBaseline)
      .finalize();
  py::class_<SharedEnvironment>(module, "Environment")
      .def(py::init([](const std::vector<env::ActionEntry>& actions,
                       const service::ServiceOptions& service, const std::string& objective,
                       const Strings& dataset, const Strings& flags, const Strings& observation,
                       int horizon, const std::string& start, const std::string& reward,
                       const env::Liberties& liberties) {
        const GilReleased released;
        return std::make_unique<SharedEnvironment>(
            env::Environment({objective, dataset, flags, actions, observation, horizon, start,
                              reward, service, liberties}));
      }))
      .def("reset", Reset)
      .def("step", Step)
      .def("cost", Method(&env::Environment::Cost))
      .def("baseline_cost", Method(&env::Environment::BaselineCost))
      .def("can_run",
           [](SharedEnvironment& self) {
             return self([](env::Environment& e) { return e.problem().bed().Obstacle().empty(); });
           })
      .def("times", Method(&env::Environment::Times))
      .def("earlier_ir",
           [](SharedEnvironment& self) {
             return Text(self([](env::Environment& e) { return e.EarlierIr(); }));
           })
      .def(
          "cost_at",
          [](SharedEnvironment& self, env::Environment::Point point, const std::string& objective) {
            return self([&](env::Environment& e) {
              return e.CostAt(point, env::FindObjective(objective));
            });
          })
      .def("check", Method(&env::Environment::Check))
      .def("write", Method(&env::Environment::Write))
      .def("observe",
           [](SharedEnvironment& self, const Strings& names) {
             const env::ObservationSpec spec(names);
             return std::visit(ToPython(),
                               self([&](env::Environment& e) { return e.Observe(spec); }));
           })
      .def("action_masks",
           [](SharedEnvironment& self) {
             const std::vector<bool> masks =
                 self([](env::Environment& e) { return e.ActionMasks(); });
             py::array_t<bool> array(std::ssize(masks));
             std::ranges::copy(masks, array.mutable_data());
             return array;
           })
      .def("actions",
           [](SharedEnvironment& self) {
             std::vector<std::pair<std::string, std::string>> actions;
             for (const plan::Action& action : self.environment->actions())
               actions.emplace_back(action.name, action.passes);
             return actions;
           })
      .def("pipeline",
           [](SharedEnvironment& self) {
             return self([](env::Environment& e) { return e.problem().Spell(e.session()).Text(); });
           })
      .def("fork",
           [](SharedEnvironment& self) {
             return self(
                 [](env::Environment& e) { return std::make_unique<SharedEnvironment>(e.Fork()); });
           })
      .def("save",
           [](SharedEnvironment& self) {
             const env::SavedEnvironment saved = self([](env::Environment& e) { return e.Save(); });
             return py::make_tuple(saved.rng, py::bytes(saved.unit), saved.actions, saved.paid_cost,
                                   saved.total_reward, saved.failed);
           })
      .def("restore", [](SharedEnvironment& self, uint64_t rng, const std::string& unit,
                         const std::vector<int>& actions, std::optional<double> paid_cost,
                         double total_reward, bool failed) {
        self([&](env::Environment& e) {
          e.Restore({rng, unit, actions, paid_cost, total_reward, failed});
        });
      });

  module.def("describe_observation", [](const Strings& names, const Strings& action_names) {
    constexpr std::array kTypes = {"counts", "unit_values", "text", "bytes", "tokens", "graph"};
    const env::ObservationSpec spec(names);
    return std::pair(kTypes.at(static_cast<size_t>(spec.type())), spec.Labels(action_names));
  });
}

void BindOptions(py::module_& module) {
  py::class_<env::ActionEntry>(module, "ActionEntry").def(py::init<Strings, std::string>());
  module.def("read_actions", env::ReadActions);
  module.def(
      "llvm_version", [] { return service::Service().LlvmVersion(); },
      py::call_guard<GilReleased>());

  py::class_<service::ServiceOptions>(module, "ServiceOptions")
      .def(py::init([](const Strings& plugins, int64_t cache_mb, int64_t memory_mb, double timeout,
                       double max_growth) {
        return service::ServiceOptions{plugins,    cache_mb,    memory_mb, base::Seconds(timeout),
                                       max_growth, RaiseOnCtrlC};
      }));
  py::class_<env::Liberties>(module, "Liberties")
      .def(py::init<bool, std::string, std::optional<double>>());
  const service::ServiceOptions service;
  module.attr("DEFAULT_CACHE_MB") = service.cache_mb;
  module.attr("DEFAULT_MEMORY_MB") = service.memory_mb;
  module.attr("DEFAULT_TIMEOUT") = service.timeout.count();
  module.attr("DEFAULT_MAX_GROWTH") = service.max_growth;
  module.attr("DEFAULT_HORIZON") = env::EnvironmentOptions().horizon;
  module.attr("DEFAULT_DATASET") = env::EnvironmentOptions().dataset.front();
  module.attr("OBSERVATIONS") = base::Names(env::Observers());
  module.attr("VOCABULARY") = service::kVocabulary;
  module.attr("STRATEGIES") = base::Names(search::Strategies());
  py::dict environments;
  for (const env::Objective& objective : env::Objectives()) {
    environments[Text(objective.environment_id)] =
        py::make_tuple(objective.name, objective.IsTimed());
  }
  module.attr("ENVIRONMENTS") = environments;
}

void BindTuning(py::module_& module) {
  py::class_<search::JobOptions>(module, "JobOptions")
      .def(py::init<std::string, Strings, std::string, std::optional<std::filesystem::path>,
                    service::ServiceOptions, env::Liberties>());
  module.def(
      "apply",
      [](search::JobOptions job, const std::string& text, bool is_plan) {
        job.caches_plan = true;
        return (is_plan ? search::Apply(job, plan::ParsePlan(text)) : search::Apply(job, text))
            .ToJson();
      },
      py::call_guard<GilReleased>());
  module.def("read_plan", [](const std::filesystem::path& path) {
    return base::JsonText(plan::ToJson(search::ReadPlan(path)));
  });
  module.def(
      "tune",
      [](const search::JobOptions& job, const std::string& strategy, std::optional<int> budget,
         std::optional<double> time, uint64_t seed, int jobs,
         const std::vector<env::ActionEntry>& actions,
         const std::shared_ptr<search::Strategy>& own_strategy,
         const std::optional<std::string>& policy,
         const std::optional<std::filesystem::path>& trace,
         const std::optional<std::filesystem::path>& decision_log) {
        search::TuneOptions options{
            .job = job,
            .strategy = strategy,
            .own_strategy = own_strategy,
            .budget = budget,
            .time = time ? std::optional(base::Seconds(*time)) : std::nullopt,
            .seed = seed,
            .jobs = jobs,
            .actions = actions,
            .on_progress = [](const search::SearchProgress&) { RunSignalHandlers(); },
            .trace = trace,
            .decision_log = decision_log};
        options.job.caches_plan = true;
        options.policy = search::SeedingPolicy(policy, options);
        return search::Tune(options).ToJson();
      },
      py::call_guard<GilReleased>());
}

void Raise(const char* type, const std::exception& error) {
  py::set_error(py::module_::import("passgym._errors").attr(type), Text(error.what()));
}

void TranslateErrors(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const base::InputError& error) {
    Raise("InputError", error);
  } catch (const base::ToolchainError& error) {
    Raise("ToolchainError", error);
  } catch (const service::CompilerFailure& error) {
    Raise("CompilerError", error);
  } catch (const base::Error& error) {
    Raise("PassgymError", error);
  }
}

}  // namespace
}  // namespace passgym::python

PYBIND11_MODULE(_core, module) {
  module.attr("VERSION") = passgym::service::Version();
  pybind11::register_local_exception_translator(passgym::python::TranslateErrors);
  passgym::datasets::LongTask::Watch([] { return passgym::python::RaiseOnCtrlC; });
  passgym::python::BindOptions(module);
  passgym::python::BindEnvironment(module);
  passgym::python::BindVectorEnvironment(module);
  passgym::python::BindTuning(module);
  passgym::python::BindPolicies(module);
  passgym::python::BindStrategies(module);
  passgym::python::BindPrograms(module);
  passgym::python::BindTasks(module);
}
