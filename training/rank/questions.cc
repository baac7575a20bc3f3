#include "training/rank/questions.h"

#include "search/cluster/parcel.h"

namespace passgym::training {

nlohmann::json AnswerQuestion(TrainingProgram& program, const nlohmann::json& question) {
  if (question == "examples") return program.Examples();
  if (question == "start") return program.Start();
  if (question.at(0) == "gains")
    return program.Gains(std::vector(program.size(), question.at(1).get<plan::Plan>()));
  base::Rng rng(question.at(2).get<uint64_t>());
  return MinePlans(program, question.at(1), rng);
}

nlohmann::json PricingOrder(const search::JobOptions& options, const service::Unit& unit,
                            const std::vector<plan::Action>& actions, const Level& level,
                            const std::vector<nlohmann::json>& questions) {
  return {{"job", search::PackJob(options, unit)},
          {"actions", actions},
          {"level", level},
          {"questions", questions}};
}

nlohmann::json AnswerPricingOrder(const nlohmann::json& order, const base::Heartbeat& heartbeat) {
  const search::UnpackedJob job(order.at("job"), heartbeat);
  const Level level = order.at("level");
  TrainingProgram program(job.options(), order.at("actions"), level);
  nlohmann::json answers = nlohmann::json::array();
  for (const nlohmann::json& question : order.at("questions"))
    answers.push_back(AnswerQuestion(program, question));
  return answers;
}

}  // namespace passgym::training
