#include "training/ppo/ppo.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "base/text.h"
#include "datasets/dataset.h"
#include "training/learner.h"
#include "training/ppo/advantages.h"
#include "training/ppo/checkpoint.h"
#include "training/ppo/warm_start.h"

namespace passgym::training {
namespace {

constexpr size_t kWidth = 128;
// Episodes on one program share its luck, which their mean takes out of the advantages.
constexpr size_t kEpisodesPerProgram = 4;
constexpr int kMostProgramsPerRound = 16;
constexpr int kFewestRounds = 40;
constexpr int kValidations = 30;
constexpr double kLambda = 0.9;
constexpr double kRate = 1e-3;
constexpr double kEntropyCoefficient = 0.02;
constexpr int kEpochs = 4;
constexpr int kWarmEpochs = 30;
// Brings gains of a few per cent, and fractions of a long episode, to where a network sees them.
constexpr float kZoom = 10;

models::Normalisation Zoom(size_t inputs) {
  return {std::vector<float>(inputs), std::vector(inputs, kZoom)};
}

std::vector<service::Program> ProgramsOf(const std::vector<ListedProgram>& listed,
                                         const TrainOptions& options) {
  std::vector<service::Program> programs;
  programs.reserve(listed.size());
  for (const ListedProgram& entry : listed)
    programs.push_back(datasets::FindProgram(entry.name, options.job.flags));
  return programs;
}

double MeanGain(std::span<const Episode> episodes) {
  double total = 0;
  for (const Episode& episode : episodes) total += episode.gain;
  return total / static_cast<double>(episodes.size());
}

// Takes out, step by step, the mean of each program's episodes, and scales the rest to a deviation
// of 1.
std::vector<float> Standardised(std::span<const std::vector<float>> by_episode) {
  std::vector<float> all;
  for (size_t i = 0; i < by_episode.size(); ++i) {
    const auto peers = by_episode.subspan(i - i % kEpisodesPerProgram, kEpisodesPerProgram);
    for (size_t step = 0; step < by_episode[i].size(); ++step) {
      float total = 0;
      for (const std::vector<float>& peer : peers) total += step < peer.size() ? peer[step] : 0;
      all.push_back(by_episode[i][step] - total / kEpisodesPerProgram);
    }
  }
  const double squares = std::inner_product(all.begin(), all.end(), all.begin(), 1e-12);
  for (float& advantage : all)
    advantage /= static_cast<float>(std::sqrt(squares / static_cast<double>(all.size())));
  return all;
}

class Ppo {
 public:
  explicit Ppo(Training& training)
      : training_(training),
        options_(training.options),
        model_(RulesFor(training)),
        inputs_(model_.observation_spec().Labels(base::Names(model_.actions())).size()),
        actor_({.widths = {inputs_, kWidth, kWidth, model_.actions().size()},
                .device = options_.device,
                .seed = options_.seed}),
        critic_({.widths = {inputs_ + 2, kWidth, kWidth, 1},
                 .device = options_.device,
                 .seed = options_.seed + 1}),
        programs_(ProgramsOf(training.programs.training(), options_)),
        validation_(ProgramsOf(training.programs.validation(), options_)),
        players_(model_, {.size = EpisodesPerRound(), .workers = options_.jobs}),
        judges_(model_, {.size = static_cast<int>(validation_.size()), .workers = options_.jobs}) {}

  std::vector<Score> Run() {
    const int64_t round_steps = int64_t{EpisodesPerRound()} * training_.effort.horizon;
    const int rounds = static_cast<int>(1 + (training_.effort.steps - 1) / round_steps);
    const std::filesystem::path file =
        training_.work / std::format("checkpoint-{:.12}.cbor", RunKey());
    Checkpoint checkpoint = std::filesystem::exists(file) ? Checkpoint::Read(file) : Checkpoint();
    if (checkpoint.round > 0) {
      actor_.Load(checkpoint.actor);
      critic_.Load(checkpoint.critic);
      options_.on_note(std::format("going on after step {}", checkpoint.round * round_steps));
    } else if (training_.effort.warm_start > 0) {
      WarmUp();
    }
    options_.on_progress("playing episodes", 0);
    while (checkpoint.round < rounds) {
      const int first = checkpoint.round;
      const int last = std::min(first + 1 + (rounds - 1) / kValidations, rounds);
      CurveRow row{.network = "actor", .progress = last * round_steps};
      for (; checkpoint.round < last; ++checkpoint.round) {
        const auto [loss, gain] = Round(checkpoint.round, 1 - 1.0 * checkpoint.round / rounds);
        row.loss += loss / (last - first);
        row.training += gain / (last - first);
        options_.on_progress("playing episodes", (checkpoint.round + 1.0) / rounds);
      }
      row.validation = MeanGain(Play(judges_, validation_, *Actor(), nullptr));
      checkpoint.actor = actor_.Save();
      checkpoint.critic = critic_.Save();
      if (checkpoint.curve.empty() || row.validation > checkpoint.BestGain()) {
        checkpoint.best_actor = checkpoint.actor;
        WriteActor();
      }
      checkpoint.curve.push_back(row);
      checkpoint.Write(file);
      WriteCurves(training_.work, checkpoint.curve, "steps");
    }
    actor_.Load(checkpoint.best_actor);
    WriteActor();
    WriteCurves(training_.work, checkpoint.curve, "steps");
    return {{"one episode, with no fallback", checkpoint.BestGain()}};
  }

 private:
  int EpisodesPerRound() const {
    constexpr int kGroup = kEpisodesPerProgram;
    return kGroup *
           std::clamp(training_.effort.steps / (training_.effort.horizon * kGroup * kFewestRounds),
                      1, kMostProgramsPerRound);
  }

  // Equal for two runs that train alike.
  std::string RunKey() const {
    const TrainingEffort& effort = training_.effort;
    nlohmann::json run = {options_.seed, effort.steps, effort.horizon, effort.warm_start,
                          validation_.size()};
    for (const auto* listed : {&training_.programs.training(), &training_.programs.validation()}) {
      for (const ListedProgram& entry : *listed) run.push_back(entry.source);
    }
    return training_.store.KeyOf(run);
  }

  std::shared_ptr<const models::Network> Actor() const { return actor_.Export(Zoom(inputs_)); }
  void WriteActor() const { training_.Write(options_.output, model_.PolicyWith(Actor()).body); }

  void WarmUp() {
    const models::Normalisation zoom = Zoom(inputs_);
    Table inputs;
    Table allowed;
    Table chosen;
    for (const Episode::Step& step : SearchTraces(training_)) {
      inputs.Add(zoom.Apply(step.observation));
      allowed.Add(step.allowed);
      std::vector<float> one(step.allowed.size());
      one[step.action] = 1;
      chosen.Add(one);
    }
    if (inputs.rows > 0)
      actor_.Imitate(inputs, allowed, chosen,
                     {.rate = kRate, .epochs = kWarmEpochs, .seed = options_.seed});
  }

  // Returns the actor's loss and the episodes' mean gain. Nothing but the networks carries over
  // from the round before, so a run that is resumed goes on as it would have.
  std::pair<double, double> Round(int round, double left) {
    base::Rng rng(base::Rng(options_.seed).Next() + base::Rng(round).Next());
    std::vector<service::Program> programs;
    while (programs.size() < players_.size())
      programs.insert(programs.end(), kEpisodesPerProgram, rng.Pick(programs_));
    const std::vector<Episode> episodes = Play(players_, programs, *Actor(), &rng);

    const models::Normalisation zoom = Zoom(inputs_);
    Learner::Experience experience;
    Table states;
    for (const Episode& episode : episodes) {
      for (const Episode::Step& step : episode.steps) {
        std::vector<float> input = zoom.Apply(step.observation);
        experience.inputs.Add(input);
        experience.allowed.Add(step.allowed);
        experience.actions.push_back(step.action);
        experience.chances.push_back(step.chance);
        input.insert(input.end(), {step.standing, std::asinh(kZoom * kZoom * step.standing)});
        states.Add(input);
      }
    }
    const std::vector<float> values = critic_.Scores(states).values;
    std::vector<std::vector<float>> advantages;
    std::vector<float> returns;
    for (const Episode& episode : episodes) {
      const std::span own = std::span(values).subspan(returns.size(), episode.steps.size());
      // Squashed, so that a failure does not drown differences of one per cent.
      advantages.push_back(Advantages(own, std::asinh(kZoom * episode.gain), kLambda));
      std::ranges::transform(own, advantages.back(), std::back_inserter(returns), std::plus());
    }
    experience.advantages = Standardised(advantages);
    const Learner::Hyperparameters hyperparameters{
        .rate = kRate * left, .epochs = kEpochs, .seed = rng.Next()};
    critic_.Regress(states, returns, hyperparameters);
    return {actor_.Reinforce(experience, kEntropyCoefficient * left, hyperparameters),
            MeanGain(episodes)};
  }

  Training& training_;
  const TrainOptions& options_;
  env::Environment model_;
  size_t inputs_;
  Learner actor_;
  Learner critic_;
  std::vector<service::Program> programs_;
  std::vector<service::Program> validation_;
  env::VectorEnvironment players_;
  env::VectorEnvironment judges_;
};

}  // namespace

std::vector<Score> TrainByPpo(Training& training) { return Ppo(training).Run(); }

}  // namespace passgym::training
