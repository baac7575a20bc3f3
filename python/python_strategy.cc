#include "python/python_strategy.h"

#include <format>
#include <memory>

namespace passgym {
namespace {

namespace py = pybind11;

// A strategy may finish its generation or look up known costs, but `while True` must end too.
constexpr int kMaxCallsPastTheEnd = 10'000;

Candidate Checked(const std::vector<int64_t>& actions, const Evaluator& evaluator) {
  for (const int64_t action : actions) {
    if (action >= 0 && action < evaluator.action_count()) continue;
    throw InputError(std::format("action {} is out of range; this search has actions 0 to {}",
                                 action, evaluator.action_count() - 1));
  }
  return {actions.begin(), actions.end()};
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
  return Use([&](Evaluator& evaluator) {
    std::vector<Candidate> checked;
    checked.reserve(candidates.size());
    for (const auto& actions : candidates) checked.push_back(Checked(actions, evaluator));
    if (evaluator.Exhausted() && ++calls_past_the_end_ > kMaxCallsPastTheEnd) throw SearchEnded();
    std::vector<double> costs;
    try {
      if (!thrown_) {
        for (const Trial& trial : evaluator.TryAll(checked)) costs.push_back(trial.cost);
      }
    } catch (...) {
      thrown_ = std::current_exception();
    }
    // When the time runs out in a candidate, the strategy may still end in its own way.
    if (thrown_ && evaluator.FractionDone() < 1) throw SearchEnded();
    costs.resize(candidates.size(), kRejected);
    return costs;
  });
}

bool LentEvaluator::Exhausted() {
  return Use([&](const Evaluator& evaluator) { return thrown_ || evaluator.Exhausted(); });
}

std::exception_ptr LentEvaluator::TakeBack() {
  const GilReleased released;
  const std::scoped_lock lock(mutex_);
  evaluator_ = nullptr;
  return std::exchange(thrown_, nullptr);
}

void PythonStrategy::Search(Evaluator& evaluator, Rng& rng) {
  const py::gil_scoped_acquire gil;
  const py::object ended = py::module_::import("passgym._core").attr("SearchEnded");
  const auto lent = std::make_shared<LentEvaluator>(evaluator);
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

}  // namespace passgym
