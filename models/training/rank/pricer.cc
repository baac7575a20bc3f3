#include "models/training/rank/pricer.h"

#include <algorithm>
#include <format>
#include <optional>

#include "models/training/rank/mining.h"

namespace passgym {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Action, name, passes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tweak, kind, passes, anchor, run)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, steps, options, tweaks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Level, is_by_function, tweaks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Winner, recipe, merit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Example, features, weight)

// Answers questions about one program, and loads it only for a new one.
class Pricer::Answers {
 public:
  Answers(Pricer& pricer, const Subject& subject, const JobOptions& options)
      : pricer_(pricer), subject_(subject), options_(options) {}

  template <typename Work>
  auto Ask(const nlohmann::json& question, const Work& work) {
    const auto answer = [&]() -> nlohmann::json {
      if (!program_) program_.emplace(options_, pricer_.training_.actions, pricer_.level_);
      return work(*program_);
    };
    return pricer_.training_.store.Remember({subject_.source, pricer_.level_, question}, answer)
        .template get<decltype(work(*program_))>();
  }

  std::vector<Example> Examples() {
    return Ask("examples", [](TrainingProgram& program) { return program.Examples(); });
  }

 private:
  Pricer& pricer_;
  const Subject& subject_;
  const JobOptions& options_;
  std::optional<TrainingProgram> program_;
};

std::vector<Recipe> Pricer::Mine(std::span<const Subject> subjects) {
  const int budget = training_.plan.budget;
  std::vector<std::vector<Winner>> found(subjects.size());
  training_.syllabus.ForEach(
      "searching " + Name(), subjects, [&](size_t index, const JobOptions& options) {
        Answers answers(*this, subjects[index], options);
        if (answers.Examples().empty()) return;
        Rng rng(Digest::Of(subjects[index].source).low + training_.options.seed);
        found[index] = answers.Ask({"winners", budget, rng.state()}, [&](TrainingProgram& program) {
          return MineRecipes(program, budget, rng);
        });
        found[index].push_back(
            {answers.Ask("start", [](TrainingProgram& program) { return program.Start(); }),
             kRejected});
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

std::vector<Example> Pricer::Price(const std::string& stage, std::span<const Subject> subjects,
                                   std::span<const Recipe> recipes) {
  std::vector<std::vector<Example>> priced(subjects.size());
  training_.syllabus.ForEach(
      std::format("pricing {} recipes for {} {}", recipes.size(), Name(), stage), subjects,
      [&](size_t index, const JobOptions& options) {
        Answers answers(*this, subjects[index], options);
        std::vector<Example> examples = answers.Examples();
        if (examples.empty()) return;
        for (const Recipe& recipe : recipes) {
          const std::vector<double> gains =
              answers.Ask({"gains", recipe}, [&](TrainingProgram& program) {
                return program.Gains(std::vector(program.size(), recipe));
              });
          for (size_t i = 0; i < examples.size(); ++i) examples[i].gains.push_back(gains.at(i));
        }
        priced[index] = std::move(examples);
      });
  std::vector<Example> examples;
  for (std::vector<Example>& some : priced) std::ranges::move(some, std::back_inserter(examples));
  return examples;
}

}  // namespace passgym
