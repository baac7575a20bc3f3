#include "training/predict/teacher.h"

#include <climits>

#include "models/predictor_file.h"
#include "search/flips.h"
#include "search/hyperparameters.h"

namespace passgym::training {
namespace {

using Round = search::FlipTrier::Round;

// The rounds of a search, over and over.
constexpr std::array kRounds = {Round::kLast, Round::kEarly,   Round::kLast, Round::kModule,
                                Round::kLast, Round::kCallees, Round::kLast, Round::kEarly,
                                Round::kLast, Round::kModule,  Round::kLast, Round::kCallees};

// So that the log also has the states on the way to a prediction, and some beside it.
void Stray(models::Prediction& prediction, base::Rng& rng) {
  for (size_t site = 0; site < prediction.sites().size(); ++site) {
    const models::SiteRole role = prediction.sites()[site].role;
    if (rng.Chance(search::Hyperparameter("predict.reset_chance"))) prediction.Reset(site);
    if (role == models::SiteRole::kCallee ||
        !rng.Chance(search::Hyperparameter("predict.stray_chance")))
      continue;
    std::vector<double> worths;
    for (const models::Estimate& estimate : prediction.Estimates(site))
      worths.push_back(prediction.MayFlip(site, worths.size()) ? estimate.WorthOfTry() : 0);
    if (std::ranges::any_of(worths, [](double worth) { return worth > 0; }))
      prediction.Flip(site, rng.Weighted(worths));
  }
}

class Teacher {
 public:
  explicit Teacher(const search::JobOptions& options)
      : job_(options), features_(search::FeaturesOf(job_.problem())) {}

  nlohmann::json Answer(const nlohmann::json& question) {
    if (question.at("ask") == "features")
      return {{"program", problem().unit()->program.Label()}, {"features", features_.Text()}};
    const models::Policy policy =
        models::ParsePredictorFile(question.at("policy").get_ref<const std::string&>());
    models::Prediction prediction =
        search::PredictionFor(std::get<models::Predictor>(policy.body), features_, problem());
    if (question.at("ask") == "search") {
      base::Rng rng(question.at("seed").get<uint64_t>());
      return Search(std::move(prediction), question.at("budget"), rng);
    }
    const search::Evaluation evaluation = evaluator().Evaluate(search::Request{prediction.Plan()});
    const double baseline = evaluator().baseline_cost();
    return evaluation.failed() || baseline == 0 ? 1 : evaluation.cost / baseline;
  }

 private:
  env::Problem& problem() { return job_.problem(); }

  search::Evaluator& evaluator() {
    if (!evaluator_) {
      evaluator_.emplace(
          problem(),
          env::MakeActions(env::ReadActions("default"), *problem().service(), plan::Goal::kSize),
          search::Evaluator::Options{.budget = INT_MAX});
    }
    return *evaluator_;
  }

  SearchLog Search(models::Prediction prediction, int budget, base::Rng& rng) {
    SearchLog log{problem().unit()->program.Label(), evaluator().baseline_cost()};
    Stray(prediction, rng);
    const search::Evaluation start =
        evaluator().Evaluate(search::Request{prediction.Plan(), true, true});
    if (start.failed() || start.functions.empty()) return log;
    log.cost = start.cost;
    search::FlipTrier trier(prediction, start, evaluator(), rng);
    std::map<size_t, std::map<std::string, double>> gains;
    for (size_t candidate = 0; std::cmp_less(candidate, budget); ++candidate) {
      for (const auto& [site, choice, gain] : trier.Try(kRounds.at(candidate % kRounds.size())))
        gains[site][prediction.ChoicesAt(site)[choice].Text()] = gain;
    }
    for (auto& [site, own] : gains) {
      const auto& [role, name, held] = prediction.sites()[site];
      SiteLog& entry = log.sites.emplace_back(SiteLog{role, name, {}, std::move(own)});
      for (size_t i = 0; i < held.size(); ++i) {
        if (held[i]) entry.held.push_back(prediction.ChoicesAt(site)[i].Text());
      }
    }
    return log;
  }

  search::Job job_;
  models::ProgramFeatures features_;
  std::optional<search::ProgramEvaluator> evaluator_;
};

}  // namespace

nlohmann::json FeaturesQuestion() { return {{"ask", "features"}}; }

nlohmann::json SearchQuestion(const models::Policy& policy, int budget, uint64_t seed) {
  return {{"ask", "search"},
          {"policy", models::PredictorFileOf(policy)},
          {"budget", budget},
          {"seed", seed}};
}

nlohmann::json RatioQuestion(const models::Policy& policy) {
  return {{"ask", "ratio"}, {"policy", models::PredictorFileOf(policy)}};
}

nlohmann::json AskTeacher(const search::JobOptions& options, const nlohmann::json& questions) {
  Teacher teacher(options);
  nlohmann::json answers = nlohmann::json::array();
  for (const nlohmann::json& question : questions) answers.push_back(teacher.Answer(question));
  return answers;
}

}  // namespace passgym::training
