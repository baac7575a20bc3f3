#include "training/rank/portfolio_evaluator.h"

#include <algorithm>
#include <format>
#include <optional>

#include "search/cluster/parcel.h"
#include "training/rank/questions.h"

namespace passgym::training {

// Answers questions about one program, and loads it only for a new one.
class PortfolioEvaluator::Answers {
 public:
  Answers(PortfolioEvaluator& evaluator, const ListedProgram& entry,
          const search::JobOptions& options)
      : evaluator_(evaluator), entry_(entry), options_(options) {}

  // The answers, in order.
  std::vector<nlohmann::json> Ask(const std::vector<nlohmann::json>& questions) {
    search::Cluster* cluster = evaluator_.training_.cluster;
    std::vector<nlohmann::json> answers;
    if (cluster != nullptr) StoreFrom(*cluster, questions);
    search::Cluster::Here(cluster, options_.service.heartbeat, [&] {
      for (const nlohmann::json& question : questions) {
        answers.push_back(store().Remember(KeyOf(question), [&] {
          if (!program_)
            program_.emplace(options_, evaluator_.training_.actions, evaluator_.level_);
          return AnswerQuestion(*program_, question);
        }));
      }
      if (cluster != nullptr) program_.reset();
    });
    return answers;
  }

  std::vector<Example> Examples() { return Ask({nlohmann::json("examples")}).front(); }

 private:
  base::AnswerStore& store() { return evaluator_.training_.store; }
  nlohmann::json KeyOf(const nlohmann::json& question) const {
    return {entry_.source, evaluator_.level_, question};
  }

  // All that the store lacks goes in one task.
  void StoreFrom(search::Cluster& cluster, std::vector<nlohmann::json> questions) {
    std::erase_if(questions, [&](const nlohmann::json& each) {
      return store().Find(KeyOf(each)).has_value();
    });
    if (questions.empty()) return;
    const base::Heartbeat& heartbeat = options_.service.heartbeat;
    if (!unit_)
      search::Cluster::Here(&cluster, heartbeat,
                            [&] { unit_ = search::Job(options_).problem().unit(); });
    if (!search::CanTravel(*unit_)) return;
    const bool is_timed = env::FindObjective(options_.objective).IsTimed();
    const nlohmann::json answers = cluster.Run(
        {"price",
         PricingOrder(options_, *unit_, evaluator_.training_.actions, evaluator_.level_, questions),
         is_timed, is_timed},
        heartbeat);
    for (size_t i = 0; i < questions.size(); ++i)
      store().Remember(KeyOf(questions[i]), [&] { return answers.at(i); });
  }

  PortfolioEvaluator& evaluator_;
  const ListedProgram& entry_;
  const search::JobOptions& options_;
  std::optional<TrainingProgram> program_;
  std::shared_ptr<const service::Unit> unit_;
};

std::vector<plan::Plan> PortfolioEvaluator::Mine(std::span<const ListedProgram> listed) {
  const int budget = training_.effort.budget;
  std::vector<std::vector<Winner>> found(listed.size());
  training_.programs.ForEach(
      "searching " + Name(), listed,
      [&](size_t index, const search::JobOptions& options) {
        Answers answers(*this, listed[index], options);
        if (answers.Examples().empty()) return;
        const uint64_t seed = base::Digest::Of(listed[index].source).low + training_.options.seed;
        const auto replies =
            answers.Ask({nlohmann::json{"winners", budget, seed}, nlohmann::json("start")});
        found[index] = replies[0].get<std::vector<Winner>>();
        found[index].push_back({replies[1], search::kRejected});
      },
      training_.cluster);
  std::vector<Winner> winners;
  for (const std::vector<Winner>& some : found)
    winners.insert(winners.end(), some.begin(), some.end());
  std::ranges::stable_sort(winners, std::greater(), &Winner::merit);
  std::vector<plan::Plan> plans;
  for (const auto& [plan, merit] : winners) {
    if (std::ranges::count(plans, plan) == 0) plans.push_back(plan);
  }
  return plans;
}

std::vector<Example> PortfolioEvaluator::Price(const std::string& stage,
                                               std::span<const ListedProgram> listed,
                                               std::span<const plan::Plan> plans) {
  std::vector<std::vector<Example>> priced(listed.size());
  training_.programs.ForEach(
      std::format("pricing {} plans for {} {}", plans.size(), Name(), stage), listed,
      [&](size_t index, const search::JobOptions& options) {
        Answers answers(*this, listed[index], options);
        std::vector<Example> examples = answers.Examples();
        if (examples.empty()) return;
        std::vector<nlohmann::json> questions;
        for (const plan::Plan& plan : plans) questions.push_back({"gains", plan});
        for (const nlohmann::json& gains : answers.Ask(questions)) {
          for (size_t i = 0; i < examples.size(); ++i) examples[i].gains.push_back(gains.at(i));
        }
        priced[index] = std::move(examples);
      },
      training_.cluster);
  std::vector<Example> examples;
  for (std::vector<Example>& some : priced) std::ranges::move(some, std::back_inserter(examples));
  return examples;
}

}  // namespace passgym::training
