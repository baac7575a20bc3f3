#include "training/rank/pricer.h"

#include <algorithm>
#include <format>
#include <optional>

#include "search/cluster/parcel.h"
#include "training/rank/questions.h"

namespace passgym {

// Answers questions about one program, and loads it only for a new one.
class Pricer::Answers {
 public:
  Answers(Pricer& pricer, const Subject& subject, const JobOptions& options)
      : pricer_(pricer), subject_(subject), options_(options) {}

  // The answers, in order.
  std::vector<nlohmann::json> Ask(const std::vector<nlohmann::json>& questions) {
    Cluster* cluster = pricer_.training_.cluster;
    std::vector<nlohmann::json> answers;
    if (cluster != nullptr) StoreFrom(*cluster, questions);
    Cluster::Here(cluster, options_.service.heartbeat, [&] {
      for (const nlohmann::json& question : questions) {
        answers.push_back(store().Remember(KeyOf(question), [&] {
          if (!program_) program_.emplace(options_, pricer_.training_.actions, pricer_.level_);
          return AnswerQuestion(*program_, question);
        }));
      }
      if (cluster != nullptr) program_.reset();
    });
    return answers;
  }

  std::vector<Example> Examples() { return Ask({nlohmann::json("examples")}).front(); }

 private:
  AnswerStore& store() { return pricer_.training_.store; }
  nlohmann::json KeyOf(const nlohmann::json& question) const {
    return {subject_.source, pricer_.level_, question};
  }

  // All that the store lacks goes in one task.
  void StoreFrom(Cluster& cluster, std::vector<nlohmann::json> questions) {
    std::erase_if(questions, [&](const nlohmann::json& each) {
      return store().Find(KeyOf(each)).has_value();
    });
    if (questions.empty()) return;
    const Heartbeat& heartbeat = options_.service.heartbeat;
    if (!unit_) Cluster::Here(&cluster, heartbeat, [&] { unit_ = Job(options_).problem().unit(); });
    if (!CanTravel(*unit_)) return;
    const bool is_timed = FindObjective(options_.objective).IsTimed();
    const nlohmann::json answers = cluster.Run(
        {"price",
         PricingOrder(options_, *unit_, pricer_.training_.actions, pricer_.level_, questions),
         is_timed, is_timed},
        heartbeat);
    for (size_t i = 0; i < questions.size(); ++i)
      store().Remember(KeyOf(questions[i]), [&] { return answers.at(i); });
  }

  Pricer& pricer_;
  const Subject& subject_;
  const JobOptions& options_;
  std::optional<TrainingProgram> program_;
  std::shared_ptr<const Unit> unit_;
};

std::vector<Recipe> Pricer::Mine(std::span<const Subject> subjects) {
  const int budget = training_.plan.budget;
  std::vector<std::vector<Winner>> found(subjects.size());
  training_.syllabus.ForEach(
      "searching " + Name(), subjects,
      [&](size_t index, const JobOptions& options) {
        Answers answers(*this, subjects[index], options);
        if (answers.Examples().empty()) return;
        const uint64_t seed = Digest::Of(subjects[index].source).low + training_.options.seed;
        const auto replies =
            answers.Ask({nlohmann::json{"winners", budget, seed}, nlohmann::json("start")});
        found[index] = replies[0].get<std::vector<Winner>>();
        found[index].push_back({replies[1], kRejected});
      },
      training_.cluster);
  std::vector<Winner> winners;
  for (const std::vector<Winner>& some : found)
    winners.insert(winners.end(), some.begin(), some.end());
  std::ranges::stable_sort(winners, std::greater(), &Winner::merit);
  std::vector<Recipe> recipes;
  for (const auto& [recipe, merit] : winners) {
    if (std::ranges::count(recipes, recipe) == 0) recipes.push_back(recipe);
  }
  return recipes;
}

std::vector<Example> Pricer::Price(const std::string& stage, std::span<const Subject> subjects,
                                   std::span<const Recipe> recipes) {
  std::vector<std::vector<Example>> priced(subjects.size());
  training_.syllabus.ForEach(
      std::format("pricing {} recipes for {} {}", recipes.size(), Name(), stage), subjects,
      [&](size_t index, const JobOptions& options) {
        Answers answers(*this, subjects[index], options);
        std::vector<Example> examples = answers.Examples();
        if (examples.empty()) return;
        std::vector<nlohmann::json> questions;
        for (const Recipe& recipe : recipes) questions.push_back({"gains", recipe});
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

}  // namespace passgym
