#include "training/predict/predict.h"

#include <cmath>
#include <format>
#include <mutex>

#include "base/text.h"
#include "env/space.h"
#include "models/predictor_file.h"
#include "search/cluster/parcel.h"
#include "search/hyperparameters.h"
#include "training/predict/fit.h"

namespace passgym::training {
namespace {

using models::SiteRole;

// So that a small dataset has four rounds too.
constexpr size_t kSharesOfFirstRound = 8;

models::Predictor UntrainedPredictor(const std::vector<plan::Action>& actions) {
  const env::Space space = env::Space::Offering(plan::Goal::kSize, actions);
  std::map<SiteRole, plan::Choices> choices;
  for (const env::Space::Offer& offer : space.offers) {
    if (const std::optional<SiteRole> role = models::RoleOf(offer.choice))
      choices[*role].push_back(offer.choice);
  }
  models::Predictor predictor;
  for (const plan::Choice& choice : search::UsualChoices(plan::Goal::kSize)) {
    if (space.Find(choice.name) != nullptr &&
        std::ranges::count(search::DoubtfulChoices(plan::Goal::kSize), choice) == 0)
      predictor.start.push_back(choice);
  }
  for (const SiteRole role : models::kSiteRoles)
    predictor[role] = UntrainedPart(role, choices[role]);
  return predictor;
}

// The examples of some programs, and how far through those the searches are.
struct Examples {
  GainTable& operator[](SiteRole role) { return tables.at(static_cast<size_t>(role)); }

  std::string name;
  std::span<const ListedProgram> programs;
  size_t searches = 0;
  std::array<GainTable, models::kSiteRoles.size()> tables;
};

class PredictorTrainer {
 public:
  explicit PredictorTrainer(Training& training)
      : training_(training),
        first_(training.options.from ? std::get<models::Predictor>(training.options.from->body)
                                     : UntrainedPredictor(training.actions)),
        predictor_(first_),
        examples_{"training", training.programs.training()},
        held_out_{"validation", training.programs.validation()} {}

  std::vector<Score> Train() {
    const size_t all = examples_.programs.size() * training_.effort.searches;
    const auto most = static_cast<size_t>(search::WholeHyperparameter("predict.first_round"));
    for (size_t end = std::max<size_t>(std::min(most, all / kSharesOfFirstRound), 1);
         examples_.searches < all; end *= 2) {
      Search(examples_, std::min(end, all));
      Search(held_out_, 1 + ((held_out_.programs.size() - 1) * examples_.searches / all));
      predictor_ = Fit(/*sees_only_target=*/false);
      training_.Write(training_.options.output, predictor_);
      training_.Write(training_.work / std::format("after-{}.policy", examples_.searches),
                      predictor_);
    }
    const models::Predictor fixed = Fit(/*sees_only_target=*/true);
    training_.Write(training_.work / "fixed.policy", fixed);
    return Scores({{"network", predictor_}, {"fixed", fixed}, {"start", first_}});
  }

 private:
  struct Question {
    nlohmann::json key;
    nlohmann::json text;
  };

  models::Policy PolicyOf(const models::Predictor& predictor) const {
    return {.objective = training_.policy.objective, .body = predictor};
  }

  // Loads the program only if the store lacks an answer.
  std::vector<nlohmann::json> Ask(const ListedProgram& program, const search::JobOptions& options,
                                  const std::vector<const Question*>& questions) {
    const auto key_of = [&](const Question* question) {
      return nlohmann::json{program.source, question->key};
    };
    nlohmann::json open = nlohmann::json::array();
    for (const Question* question : questions) {
      if (!training_.store.Find(key_of(question))) open.push_back(question->text);
    }
    const nlohmann::json fresh = open.empty() ? open : Work(options, open);
    std::vector<nlohmann::json> answers;
    answers.reserve(questions.size());
    for (size_t next = 0; const Question* question : questions)
      answers.push_back(
          training_.store.Remember(key_of(question), [&] { return fresh.at(next++); }));
    return answers;
  }

  nlohmann::json Work(const search::JobOptions& options, const nlohmann::json& questions) const {
    search::Cluster* cluster = training_.cluster;
    const base::Heartbeat& heartbeat = options.service.heartbeat;
    nlohmann::json order;
    nlohmann::json answers;
    search::Cluster::Here(cluster, heartbeat, [&] {
      const auto unit = cluster != nullptr ? search::Job(options).problem().unit() : nullptr;
      if (unit && search::CanTravel(*unit)) {
        order = {{"job", search::PackJob(options, *unit)}, {"questions", questions}};
      } else {
        answers = AskTeacher(options, questions);
      }
    });
    return order.is_null() ? answers : cluster->Run({"teach", order}, heartbeat);
  }

  // Once every program has had a search, each gets another.
  void Search(Examples& examples, size_t end) {
    const Question features{{"features", models::kCodeFeatureVersion}, FeaturesQuestion()};
    const models::Policy policy = PolicyOf(predictor_);
    const size_t count = examples.programs.size();
    while (examples.searches < end) {
      const size_t turn = examples.searches / count;
      const size_t first = examples.searches % count;
      const std::span listed =
          examples.programs.subspan(first, std::min(end - examples.searches, count - first));
      examples.searches += listed.size();
      std::vector<std::vector<nlohmann::json>> answers(listed.size());
      training_.programs.ForEach(
          std::format("searching {} programs, up to search {}", examples.name, examples.searches),
          listed,
          [&](size_t index, const search::JobOptions& options) {
            const uint64_t seed = training_.options.seed;
            const int budget = training_.effort.budget;
            // A log holds whichever predictor has led to it.
            const Question search{
                {"search", turn, budget, seed},
                SearchQuestion(policy, budget,
                               base::Digest::Of(listed[index].source).low + seed + turn)};
            answers[index] = Ask(listed[index], options, {&features, &search});
          },
          training_.cluster);
      for (const std::vector<nlohmann::json>& both : answers) {
        if (both.empty()) continue;
        const auto counts =
            models::ProgramFeatures::Parse(both[0].at("features").get_ref<const std::string&>());
        const SearchLog log = both[1];
        for (const SiteRole role : models::kSiteRoles)
          examples[role].Add(first_, role, counts, log);
      }
    }
  }

  models::Predictor Fit(bool sees_only_target) {
    models::Predictor fitted = first_;
    if (!sees_only_target) curve_.clear();
    for (const SiteRole role : models::kSiteRoles) {
      if (examples_[role].flips == 0) continue;
      const std::string stage =
          std::format("fitting the {} for {} to {}", sees_only_target ? "fixed plan" : "network",
                      models::NameOf(role), base::Count(examples_[role].flips, "gain"));
      training_.options.on_progress(stage, 0);
      GainFit fit{role, training_.effort.epochs, training_.options.seed, training_.options.device};
      fit.sees_only_target = sees_only_target;
      if (training_.options.from && !sees_only_target) fit.from = first_[role].network;
      fit.on_epoch = [&](const CurveRow& row) {
        if (!sees_only_target) curve_.push_back(row);
        training_.options.on_progress(stage, static_cast<double>(row.progress) / fit.epochs);
      };
      fitted[role].network = FitGains(examples_[role], held_out_[role], fit);
      if (!fit.from) fitted[role].least_gain = LeastGain(examples_[role], role);
    }
    WriteCurves(training_.work, curve_, "epochs");
    return fitted;
  }

  // Of one compile with each predictor's plan.
  std::vector<Score> Scores(const std::vector<std::pair<std::string, models::Predictor>>& rivals) {
    std::vector<Question> questions;
    std::vector<const Question*> asked;
    std::vector<Score> scores;
    questions.reserve(rivals.size());
    for (const auto& [name, predictor] : rivals) {
      const std::string digest =
          base::Digest::Of(models::PredictorFileOf(PolicyOf(predictor))).Hex();
      asked.push_back(
          &questions.emplace_back(Question{{"ratio", digest}, RatioQuestion(PolicyOf(predictor))}));
      scores.push_back({"one compile, " + name});
    }
    std::vector<std::vector<nlohmann::json>> ratios(held_out_.programs.size());
    training_.programs.ForEach(
        "compiling the validation programs", held_out_.programs,
        [&](size_t index, const search::JobOptions& options) {
          ratios[index] = Ask(held_out_.programs[index], options, asked);
        },
        training_.cluster);
    std::erase(ratios, std::vector<nlohmann::json>());
    for (const std::vector<nlohmann::json>& own : ratios) {
      for (size_t i = 0; i < scores.size(); ++i)
        scores[i].gain -= std::log(own[i].get<double>()) / static_cast<double>(ratios.size());
    }
    return scores;
  }

  Training& training_;
  models::Predictor first_;
  models::Predictor predictor_;
  Examples examples_;
  Examples held_out_;
  std::vector<CurveRow> curve_;
};

}  // namespace

std::vector<Score> TrainPredictor(Training& training) {
  if (env::FindObjective(training.policy.objective).function_costs == nullptr)
    throw base::InputError("--algorithm predict is for the objectives size and instcount");
  const std::shared_ptr<const models::Policy>& from = training.options.from;
  if (from && !std::holds_alternative<models::Predictor>(from->body))
    throw base::InputError(from->name + ": --from takes a policy that predicts");
  return PredictorTrainer(training).Train();
}

}  // namespace passgym::training
