#include "training/rank/training_program.h"

#include <algorithm>
#include <climits>

#include "training/rank/mutations.h"

namespace passgym {
namespace {

// Up to this many instructions, code counts by its size. Beyond it, a few giants would decide all.
constexpr double kFullWeight = 500;

double WeightOf(double instructions) { return std::min(instructions / kFullWeight, 1.0); }

}  // namespace

TrainingProgram::TrainingProgram(const JobOptions& options, const std::vector<Action>& actions,
                                 const Level& level)
    : job_(options),
      level_(level),
      evaluator_(job_.problem(), actions, {.budget = INT_MAX, .checks_every_candidate = true}),
      survey_(job_.problem()),
      cook_(job_.problem(), survey_.graph()),
      usual_(UsualRecipe(evaluator_)) {
  if (level.is_by_function)
    usual_costs_ = evaluator_.Appraise(Query{cook_.Prepare(usual_).Spell(), false, true}).functions;
  families_ = cook_.Families(level.is_by_function ? usual_costs_ : survey_.Left());
}

std::vector<Example> TrainingProgram::Examples() const {
  FunctionCosts left = survey_.Left();
  if (!level_.is_by_function) {
    double instructions = 1;
    for (const auto& [function, count] : left) instructions += count;
    return {{survey_.OfModule(),
             evaluator_.objective().goal == Goal::kSize ? WeightOf(instructions) : 1}};
  }
  std::vector<Example> examples;
  examples.reserve(size());
  for (const auto& [function, family] : families_)
    examples.push_back({survey_.OfFunction(function, family), WeightOf(1 + left[function])});
  return examples;
}

std::vector<double> TrainingProgram::Gains(std::span<const Recipe> recipes) {
  Menu menu;
  for (size_t i = 0; const auto& [function, family] : families_)
    Serve(level_.is_by_function ? recipes[i++].tweaks : level_.tweaks, family, menu);
  if (!level_.is_by_function) {
    const double cost =
        evaluator_.Appraise(Query{cook_.Prepare(recipes.front(), menu).Spell()}).cost;
    return {GainOf(evaluator_.baseline_cost(), cost)};
  }
  const Appraisal appraisal =
      evaluator_.Appraise(Query{cook_.Prepare(usual_, menu).Spell(), false, true});
  const std::map<std::string, double> by_name = cook_.Gains(usual_costs_, appraisal);
  std::vector<double> gains;
  gains.reserve(size());
  for (const auto& [function, family] : families_) gains.push_back(by_name.at(function));
  return gains;
}

Recipe TrainingProgram::Start() const { return level_.is_by_function ? Recipe() : usual_; }

}  // namespace passgym
