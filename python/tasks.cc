#include "python/tasks.h"

#include "python/gil.h"
#include "search/cluster/parcel.h"
#include "search/cluster/tune_task.h"
#include "training/predict/teacher.h"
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
        if (kind == "tune") return search::AnswerTuneTask(order, own_strategy, RunSignalHandlers);
        if (kind == "price") return training::AnswerPricingOrder(order, RunSignalHandlers);
        const search::UnpackedJob job(order.at("job"), RunSignalHandlers);
        return training::AskTeacher(job.options(), order.at("questions"));
      });
    }
    return pybind11::bytes(answer);
  });
}

}  // namespace passgym::python
