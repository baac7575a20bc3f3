#include "python/jobs.h"

#include <variant>

#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "env/observe_plan.h"
#include "python/conversions.h"
#include "python/shared_environment.h"
#include "search/apply.h"
#include "search/comparing/evaluation.h"
#include "search/comparing/result_files.h"
#include "search/plan_file.h"
#include "search/policies.h"

namespace passgym::python {
namespace {

namespace fs = std::filesystem;
namespace py = pybind11;

plan::Plan PlanOf(const std::string& text, bool is_plan) {
  return is_plan ? plan::ParsePlan(text) : plan::Plan::OfSteps(text);
}

class LoadedProgram {
 public:
  explicit LoadedProgram(search::JobOptions options) : job_(CachingPlans(std::move(options))) {}

  // The report as JSON, and the failure if there was one.
  py::tuple Apply(const std::string& text, bool is_plan, const std::optional<fs::path>& output) {
    std::optional<service::Failure> failure;
    std::optional<std::string> refusal;
    const search::Report report = turns_.Take([&] {
      job_.SetOutput(output);
      const search::Job::Outcome baseline = job_.Baseline();
      std::optional<plan::Plan> plan;
      try {
        plan = env::Resolved(PlanOf(text, is_plan), *job_.problem().service());
        job_.problem().Lower(*plan);
      } catch (const base::InputError& error) {
        refusal = error.what();
      }
      try {
        if (!refusal) return search::Apply(job_, *plan, baseline);
      } catch (const service::CompilerFailure& error) {
        failure = error.failure();
      }
      return search::Report{.program = job_.problem().unit()->program.Label(),
                            .objective = &job_.problem().objective(),
                            .baseline = baseline.cost,
                            .llvm = job_.problem().service()->LlvmVersion()};
    });
    if (!failure && !refusal) return py::make_tuple(report.ToJson(), py::none());
    py::dict described =
        Describe(failure.value_or(service::Failure{.message = refusal.value_or("")}));
    if (refusal) described["kind"] = "bad_plan";
    return py::make_tuple(report.ToJson(), described);
  }

  py::object Observe(const std::vector<std::string>& names, const std::string& text, bool is_plan) {
    return std::visit(ToPython(), turns_.Take([&] {
      env::Problem& problem = job_.problem();
      return env::ObservePlan(problem, env::Resolved(PlanOf(text, is_plan), *problem.service()),
                              names);
    }));
  }

 private:
  static search::JobOptions CachingPlans(search::JobOptions options) {
    options.caches_plan = true;
    return options;
  }

  search::Job job_;
  Turns turns_;
};

std::tuple<std::string, std::string, std::string> Score(
    const std::string& name, const std::vector<search::Attempt>& attempts,
    const search::JobOptions& job, int64_t seed, bool falls_back,
    const std::vector<fs::path>& outputs) {
  const search::Results results = search::ScoreAttempts(name, attempts, job, seed, falls_back);
  for (const fs::path& output : outputs) search::WriteResults(output, results);
  return {search::EvaluationJson(results), search::ResultsJson(results),
          search::EvaluationText(results)};
}

}  // namespace

void BindJobs(py::module_& module) {
  const py::call_guard<GilReleased> released;
  py::class_<LoadedProgram>(module, "LoadedProgram")
      .def(py::init([](const search::JobOptions& options) {
        const GilReleased released;
        return std::make_unique<LoadedProgram>(options);
      }))
      .def("apply", &LoadedProgram::Apply)
      .def("observe", &LoadedProgram::Observe);
  module.def("cache_source", search::CacheSource, released);
  py::class_<search::Attempt>(module, "Attempt")
      .def(py::init([](const std::string& program, const std::optional<std::string>& plan,
                       int compiles, double seconds, const std::string& error,
                       const std::string& left_out) {
        return search::Attempt{
            program, PlanIfAny(plan).value_or(plan::Plan()), compiles, seconds, error, left_out};
      }));
  module.def(
      "attempt_of_policy",
      [](const std::string& policy, const search::JobOptions& job, const std::string& program) {
        return search::AttemptOf(*search::FindPolicy(policy), job, program);
      },
      released);
  module.def("check_results_path",
             [](const fs::path& path) { search::CheckResultsPath(path, ""); });
  module.def("score", Score, released);
}

}  // namespace passgym::python
