// A strategy that is a Python function, and the evaluator that such a function sees.
#pragma once

#include <exception>
#include <mutex>
#include <set>
#include <stdexcept>
#include <vector>

#include <pybind11/pybind11.h>

#include "python/action_lists.h"
#include "python/gil.h"
#include "search/strategy.h"

namespace passgym::python {

// Unwinds the function. In Python it is a BaseException, so `except Exception` lets it pass.
struct SearchEnded : std::runtime_error {
  SearchEnded() : std::runtime_error("the search has ended") {}
};

// Python may keep it for any time, and call it from any thread. Every method needs the GIL, and
// lets go of it.
class LentEvaluator {
 public:
  explicit LentEvaluator(search::ProgramEvaluator& evaluator)
      : evaluator_(&evaluator), lists_(evaluator) {}

  // Throws InputError once the evaluator has been taken back.
  template <typename Work>
  auto Use(const Work& work) {
    const GilReleased released;
    const std::scoped_lock lock(mutex_);
    if (evaluator_ == nullptr)
      throw base::InputError("the evaluator is used after its search has ended");
    return work(*evaluator_);
  }

  std::vector<double> EvaluateAll(const std::vector<std::vector<int64_t>>& candidates);

  // Plans come as JSON. They may have only what is on offer.
  std::vector<search::Evaluation> EvaluatePlans(const std::vector<std::string>& plans);

  bool Exhausted();

  // Only for the work of Use.
  ActionLists& lists() { return lists_; }

  // Returns what broke the search off, if anything did.
  std::exception_ptr TakeBack();

 private:
  std::vector<search::Evaluation> Evaluate(const std::vector<search::Request>& requests);

  std::recursive_mutex mutex_;  // A signal handler may run in the middle of a call.
  search::ProgramEvaluator* evaluator_;
  ActionLists lists_;
  search::Evaluation parent_;  // The cheapest whose functions are priced, for logs.
  // Python cannot carry a C++ exception, and a strategy must not swallow one, so it waits here.
  std::exception_ptr thrown_;
  int calls_past_the_end_ = 0;
};

// Its last owner must hold the GIL.
class PythonStrategy final : public search::Strategy {
 public:
  // `search` takes a LentEvaluator and a seed.
  explicit PythonStrategy(pybind11::function search) : search_(std::move(search)) {}

  // Call it without the GIL.
  void Search(search::Evaluator& evaluator, base::Rng& rng) override;

  // Raises KeyboardInterrupt in the searches of other threads. Call it with the GIL.
  void Interrupt() const;

 private:
  pybind11::function search_;
  std::multiset<unsigned long> threads_;  // That are in `search_`. The GIL guards it.
};

}  // namespace passgym::python
