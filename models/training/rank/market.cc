#include "models/training/rank/market.h"

#include <algorithm>
#include <format>
#include <optional>

namespace passgym {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Action, name, passes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tweak, kind, passes, anchor, run)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, steps, options, tweaks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Level, is_by_function, tweaks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Winner, recipe, merit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Example, features, weight)

// Answers questions about one program, and loads it only for a new one.
class Market::Stall {
 public:
  Stall(Market& market, const Subject& subject, const JobOptions& options)
      : market_(market), subject_(subject), options_(options) {}

  template <typename Work>
  auto Ask(const nlohmann::json& question, const Work& work) {
    const auto answer = [&]() -> nlohmann::json {
      if (!ground_) ground_.emplace(options_, market_.training_.actions, market_.level_);
      return work(*ground_);
    };
    return market_.training_.store.Remember({subject_.source, market_.level_, question}, answer)
        .template get<decltype(work(*ground_))>();
  }

  std::vector<Example> Examples() try {
    return Ask("examples", [](Ground& ground) { return ground.Examples(); });
  } catch (const CompilerFailure&) {
    return {};
  }

 private:
  Market& market_;
  const Subject& subject_;
  const JobOptions& options_;
  std::optional<Ground> ground_;
};

std::vector<Recipe> Market::Mine(std::span<const Subject> subjects) {
  const int budget = training_.plan.budget;
  std::vector<std::vector<Winner>> found(subjects.size());
  training_.syllabus.ForEach(
      "searching " + Name(), subjects, [&](size_t index, const JobOptions& options) {
        Stall stall(*this, subjects[index], options);
        if (stall.Examples().empty()) return;
        Rng rng(Digest::Of(subjects[index].source).low + training_.options.seed);
        found[index] = stall.Ask({"winners", budget, rng.state()},
                                 [&](Ground& ground) { return ground.Mine(budget, rng); });
        found[index].push_back(
            {stall.Ask("start", [](Ground& ground) { return ground.Start(); }), kRejected});
      });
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

std::vector<Example> Market::Price(const std::string& stage, std::span<const Subject> subjects,
                                   std::span<const Recipe> recipes) {
  std::vector<std::vector<Example>> priced(subjects.size());
  training_.syllabus.ForEach(
      std::format("pricing {} recipes for {} {}", recipes.size(), Name(), stage), subjects,
      [&](size_t index, const JobOptions& options) {
        Stall stall(*this, subjects[index], options);
        std::vector<Example>& examples = priced[index] = stall.Examples();
        if (examples.empty()) return;
        for (const Recipe& recipe : recipes) {
          const std::vector<double> gains = stall.Ask({"gains", recipe}, [&](Ground& ground) {
            return ground.Gains(std::vector(ground.size(), recipe));
          });
          for (size_t i = 0; i < examples.size(); ++i) examples[i].gains.push_back(gains.at(i));
        }
      });
  std::vector<Example> examples;
  for (std::vector<Example>& some : priced) std::ranges::move(some, std::back_inserter(examples));
  return examples;
}

}  // namespace passgym
