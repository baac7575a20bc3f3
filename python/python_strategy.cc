#include "python/python_strategy.h"

#include <format>
#include <memory>

namespace passgym::python {
namespace {

namespace py = pybind11;

// A strategy may finish its generation or look up known costs, but `while True` must end too.
constexpr int kMaxCallsPastTheEnd = 10'000;

// Other passes could win by what the user has not allowed, such as fast math.
void RequireOnOffer(const plan::Plan& plan, const search::Evaluator& evaluator,
                    std::span<const plan::Action> actions) {
  const env::Space& space = evaluator.space();
  const plan::Plan& best = evaluator.best();
  const auto require = [&](const std::string& name, bool is_in_best) {
    const auto is_it = [&](const plan::Action& action) {
      return plan::NameForAction(action) == name;
    };
    if (!is_in_best && space.Find(name) == nullptr && std::ranges::none_of(actions, is_it))
      throw base::InputError(std::format("'{:.200}' is not among this search's choices", name));
  };
  for (const std::string& step : plan.opening)
    require(step, std::ranges::count(best.opening, step) > 0);
  for (const auto& [site, choices] : plan.choices) {
    for (const plan::Choice& choice : choices) require(choice.name, best.Has(site, choice));
  }
}

// Null if it raised. As in GilReleased, a daemon thread stays here once Python exits.
PyObject* Call(const py::function& function, const py::tuple& arguments) {
  try {
    return PyObject_CallObject(function.ptr(), arguments.ptr());
  } catch (...) {
    while (true) pause();
  }
}

}  // namespace

std::vector<double> LentEvaluator::EvaluateAll(
    const std::vector<std::vector<int64_t>>& candidates) {
  return Use([&](search::Evaluator& /*evaluator*/) {
    std::vector<search::Request> requests;
    requests.reserve(candidates.size());
    for (const auto& indices : candidates) requests.push_back({lists_.PlanOf(indices)});
    std::vector<double> costs;
    for (const search::Evaluation& evaluation : Evaluate(requests))
      costs.push_back(evaluation.cost);
    return costs;
  });
}

std::vector<search::Evaluation> LentEvaluator::EvaluatePlans(
    const std::vector<std::string>& plans) {
  return Use([&](search::Evaluator& evaluator) {
    std::vector<search::Request> requests;
    for (const std::string& text : plans) {
      requests.push_back({plan::ParsePlan(text), true, true,
                          parent_.cost != search::kRejected ? &parent_ : nullptr});
      RequireOnOffer(requests.back().plan, evaluator, lists_.actions());
    }
    std::vector<search::Evaluation> evaluations = Evaluate(requests);
    for (const search::Evaluation& evaluation : evaluations) {
      if (evaluation.cost < parent_.cost) parent_ = evaluation;
    }
    return evaluations;
  });
}

std::vector<search::Evaluation> LentEvaluator::Evaluate(
    const std::vector<search::Request>& requests) {
  if (evaluator_->Exhausted() && ++calls_past_the_end_ > kMaxCallsPastTheEnd) throw SearchEnded();
  std::vector<search::Evaluation> evaluations;
  try {
    if (!thrown_) evaluations = evaluator_->Evaluate(requests);
  } catch (...) {
    thrown_ = std::current_exception();
  }
  // When the time runs out in a candidate, the strategy may still end in its own way.
  if (thrown_ && evaluator_->FractionDone() < 1) throw SearchEnded();
  evaluations.resize(requests.size(), {.failure = "the time is up"});
  return evaluations;
}

bool LentEvaluator::Exhausted() {
  return Use([&](const search::Evaluator& evaluator) { return thrown_ || evaluator.Exhausted(); });
}

std::exception_ptr LentEvaluator::TakeBack() {
  const GilReleased released;
  const std::scoped_lock lock(mutex_);
  evaluator_ = nullptr;
  return std::exchange(thrown_, nullptr);
}

void PythonStrategy::Search(search::Evaluator& evaluator, base::Rng& rng) {
  const py::gil_scoped_acquire gil;
  const py::object ended = py::module_::import("passgym._core").attr("SearchEnded");
  const auto lent =
      std::make_shared<LentEvaluator>(dynamic_cast<search::ProgramEvaluator&>(evaluator));
  const py::tuple arguments = py::make_tuple(lent, rng.Next());

  const auto thread = threads_.insert(PyThread_get_thread_ident());
  const auto result = py::reinterpret_steal<py::object>(Call(search_, arguments));
  threads_.erase(thread);
  std::exception_ptr raised;
  if (!result) {
    const py::error_already_set error;
    if (!error.matches(ended)) raised = std::make_exception_ptr(error);
  }
  const std::exception_ptr thrown = lent->TakeBack();
  if (raised || thrown) std::rethrow_exception(raised ? raised : thrown);
}

void PythonStrategy::Interrupt() const {
  for (const unsigned long thread : threads_) {
    if (thread != PyThread_get_thread_ident()) {
      PyThreadState_SetAsyncExc(thread, PyExc_KeyboardInterrupt);
    }
  }
}

}  // namespace passgym::python
