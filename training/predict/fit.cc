#include "training/predict/fit.h"

#include <cmath>
#include <numbers>

#include "search/hyperparameters.h"

namespace passgym::training {
namespace {

models::Normalisation NormalisationFor(const Table& inputs, const GainFit& fit) {
  constexpr size_t kMostRows = 20'000;
  std::vector<std::vector<float>> rows;
  for (size_t row = 0; row < inputs.rows; row += 1 + (inputs.rows / kMostRows)) {
    const std::span features = inputs.Row(row).first(models::FeatureCountOf(fit.role));
    rows.emplace_back(features.begin(), features.end());
  }
  models::Normalisation normalisation = models::Normalisation::Of(rows);
  if (fit.sees_only_target)
    std::ranges::fill(std::span(normalisation.scale).subspan(models::kTargetNames.size()), 0);
  return normalisation;
}

Table Normalised(const Table& inputs, const models::Normalisation& normalisation) {
  Table table;
  table.values.reserve(inputs.values.size());
  for (size_t row = 0; row < inputs.rows; ++row) table.Add(normalisation.Apply(inputs.Row(row)));
  return table;
}

// As the network gives them. Each choice starts with a few tries that have lost more than they
// have gained, so that one lucky try does not get it taken.
std::vector<float> MeanParts(const Table& gains) {
  constexpr float kPriorTries = 20;
  constexpr float kPriorGain = 0.2F;
  const size_t choices = gains.Row(0).size();
  std::vector<float> tries(choices, kPriorTries);
  std::vector<float> parts(choices, kPriorGain);
  parts.resize(2 * choices, 2 * kPriorGain);
  for (size_t i = 0; i < gains.values.size(); ++i) {
    const float gain = gains.values[i];
    if (std::isnan(gain)) continue;
    ++tries[i % choices];
    parts[(gain > 0 ? 0 : choices) + (i % choices)] += std::abs(gain);
  }
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = std::log2(parts[i] / tries[i % choices]);
  return parts;
}

// What a program gains, in the mean, by those of the tried flips that are predicted to pay. It
// takes their gains to add up.
double GainOfTaken(const Table& outputs, const GainTable& table) {
  double sum = 0;
  for (size_t row = 0; row < table.gains.rows; ++row) {
    for (size_t choice = 0; const float gain : table.gains.Row(row)) {
      const std::span own = outputs.Row(row);
      if (own[choice] > own[(own.size() / 2) + choice] && !std::isnan(gain))
        sum += gain * table.shares[row];
      ++choice;
    }
  }
  return sum / static_cast<double>(table.programs);
}

}  // namespace

models::Predictor::Part UntrainedPart(models::SiteRole role, plan::Choices choices) {
  const size_t features = models::FeatureCountOf(role);
  const size_t outputs = 2 * choices.size();
  std::shared_ptr<const models::Network> network;
  if (!choices.empty()) {
    network = std::make_shared<models::Network>(
        models::Normalisation{std::vector<float>(features), std::vector<float>(features)},
        std::vector{models::Layer{std::vector<float>((features + choices.size()) * outputs),
                                  std::vector<float>(outputs)}});
  }
  return {std::move(choices), network, 0, SettingFor(role, "caution")};
}

double LeastGain(const GainTable& training, models::SiteRole role) {
  const double tries =
      static_cast<double>(training.flips) / static_cast<double>(training.gains.Row(0).size());
  return SettingFor(role, "least_gain_after_one_try") / std::sqrt(tries);
}

std::shared_ptr<const models::Network> FitGains(const GainTable& training,
                                                const GainTable& validation, const GainFit& fit) {
  const models::Normalisation normalisation =
      fit.from ? fit.from->normalisation() : NormalisationFor(training.inputs, fit);
  const Table inputs = Normalised(training.inputs, normalisation);
  const Table held_out = Normalised(validation.inputs, normalisation);
  const auto width = static_cast<size_t>(SettingFor(fit.role, "width"));
  base::Rng rng(fit.seed);
  const int batch = search::WholeHyperparameter("predict.batch");
  const double steps = std::ceil(static_cast<double>(inputs.rows) / batch);
  Learner learner(
      {.widths = {inputs.Row(0).size(), width, width / 2, 2 * training.gains.Row(0).size()},
       .dropout = SettingFor(fit.role, "dropout"),
       .input_dropout = fit.sees_only_target ? 0 : SettingFor(fit.role, "input_dropout"),
       .weight_decay = fit.from ? 0 : SettingFor(fit.role, "decay_in_epoch") / steps,
       .offsets = MeanParts(training.gains),
       .device = fit.device,
       .seed = rng.Next()});
  if (fit.from) learner.Import(*fit.from);
  // One plan for all sites has to count each by its bytes.
  std::vector<float> weights(inputs.rows, 1);
  if (fit.sees_only_target) weights = training.shares;
  const double first_rate =
      search::Hyperparameter(fit.from ? "predict.adapting_rate" : "predict.rate");
  for (int epoch = 0; epoch < fit.epochs; ++epoch) {
    const double loss = learner.RegressGains(
        inputs, training.gains, weights,
        {.rate = first_rate * (1 + std::cos(std::numbers::pi * epoch / fit.epochs)) / 2,
         .batch = batch,
         .seed = rng.Next()});
    if (!fit.on_epoch) continue;
    fit.on_epoch(
        {.network = std::string(models::NameOf(fit.role)),
         .progress = epoch + 1,
         .loss = loss,
         .training = GainOfTaken(learner.Scores(inputs), training),
         .validation = held_out.rows == 0 ? 0 : GainOfTaken(learner.Scores(held_out), validation)});
  }
  return learner.Export(normalisation);
}

}  // namespace passgym::training
