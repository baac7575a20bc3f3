#include "python/tasks.h"

#include "python/gil.h"
#include "search/cluster/tune_task.h"
#include "training/rank/questions.h"

namespace passgym::python {

void BindTasks(pybind11::module_& module) {
  module.def("answer_task", [](const std::string& kind, const std::string& message,
                               const std::shared_ptr<search::Strategy>& own_strategy) {
    std::string answer;
    {
      const GilReleased released;
      // Ray ends a worker with a signal.
      answer = search::AnswerTask(message, [&](const nlohmann::json& order) {
        return kind == "tune" ? search::AnswerTuneTask(order, own_strategy, RunSignalHandlers)
                              : training::AnswerPricingOrder(order, RunSignalHandlers);
      });
    }
    return pybind11::bytes(answer);
  });
}

}  // namespace passgym::python
