// Episodes of pass ordering: the rules of reward, truncation and failure.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/rng.h"
#include "env/actions.h"
#include "env/observation.h"
#include "env/problem.h"
#include "models/policy.h"
#include "service/client/loader.h"
#include "service/client/session.h"

namespace passgym::env {

struct EnvironmentOptions {
  std::string objective = "size";
  std::vector<std::string> dataset = {"kernels-v0/train"};
  std::vector<std::string> flags;
  std::vector<ActionEntry> actions = ReadActions("default");
  std::vector<std::string> observation = {"default"};
  int horizon = 45;
  std::string start = "unoptimized";  // Or "baseline".
  std::string reward = "step";        // Or "final": all of it at the horizon.
  service::ServiceOptions service;
  Liberties liberties;  // Fast math applies before the first action.
};

struct StepResult {
  Observation observation;
  // The drop in cost over the baseline's cost. A failure takes back what the episode has gained.
  double reward = 0;
  bool truncated = false;
  bool changed = false;
  std::optional<double> cost;               // If this step measured it.
  std::optional<service::Failure> failure;  // Terminates the episode.
};

// With the options, all that it takes to rebuild an environment by replay.
struct SavedEnvironment {
  uint64_t rng = 0;
  std::string unit;  // Empty before the first reset.
  std::vector<int> actions;
  std::optional<double> paid_cost;
  double total_reward = 0;
  bool failed = false;
};

// Misuse throws InputError. One thread at a time may use an environment; its forks are independent.
class Environment {
 public:
  explicit Environment(const EnvironmentOptions& options);

  // At the start of one episode under the policy's rules, which pays nothing and so generates no
  // code. The problem must outlive it.
  Environment(const models::Stepping& policy, Problem& problem);

  // Without a program, draws one from the dataset. A seed restarts the sequence of draws.
  Observation Reset(std::optional<uint64_t> seed = {},
                    const std::optional<service::Program>& program = {});

  // Takes the actions in one round trip. Each counts towards the horizon.
  StepResult Step(std::span<const int> actions);

  // Throws InputError unless there is such an action.
  int CheckedAction(int64_t action) const;

  // Whether the action's next state is known without the service. A hint: it may be wrong.
  bool Remembers(int action);

  bool HasEpisode() const { return session_.has_value(); }
  bool HasEnded() const;  // In a failure or at the horizon.
  int steps_taken() const { return static_cast<int>(progress_.actions.size()); }

  Observation Observe(const ObservationSpec& spec);

  // False for the actions that changed nothing since the IR last changed. It depends on this
  // episode alone, so that it repeats under a seed whatever is cached. A sampler needs a choice, so
  // if that is all of them, none is hidden.
  std::vector<bool> ActionMasks() const;

  double Cost();
  double BaselineCost();

  // Under any objective with this one's goal, or `size` or `instcount`.
  enum class Point { kNow, kUnoptimized, kBaseline };
  double CostAt(Point point, const Objective& objective);

  // The seconds of a call in so many rounds of timing. Throws as the runtime objective does.
  std::vector<double> Times(int rounds);

  // The IR before the last Step, or now if there has been none.
  std::string EarlierIr();

  // Runs the state and compares it with the baseline, or throws CompilerFailure. Returns false if
  // the program cannot run here.
  bool Check();

  // Judges and checks first. The `extension`, or else the path's, picks .o, .s, .ll or .bc.
  void Write(const std::filesystem::path& path, const std::string& extension = "");

  // Shares this one's service and cache.
  Environment Fork();

  // An environment with the same rules and no episode, on a sibling of this one's service.
  Environment Sibling(std::shared_ptr<service::Service> service) const;

  SavedEnvironment Save() const;
  void Restore(const SavedEnvironment& saved);

  const std::vector<plan::Action>& actions() const;
  const ObservationSpec& observation_spec() const;
  // A policy that acts under this environment's rules.
  models::Policy PolicyWith(std::shared_ptr<const models::Scorer> scorer) const;
  const std::shared_ptr<service::Service>& service() const { return loader_.service(); }
  service::Session& session();
  Problem& problem();

 private:
  struct Rules;

  // What is known about a program, kept while episodes stay on it.
  struct Stage {
    std::shared_ptr<Problem> problem;
    std::vector<std::shared_ptr<const std::string>> steps;  // Of each action, once it is taken.
    std::optional<double> baseline_cost;
    std::map<const Objective*, double> costs_of_a_breach;  // The least, by objective.
  };

  struct Progress {
    std::vector<int> actions;
    std::optional<double> paid_cost;  // The cost up to which rewards have been paid.
    double total_reward = 0;
    bool failed = false;
    size_t last_taken = 1;  // Actions, by the last Step.
  };

  Environment(service::Loader loader, std::shared_ptr<const Rules> rules, base::Rng rng);

  void Begin(std::shared_ptr<const service::Unit> unit);
  void Take(std::span<const int> actions);
  double CostOf(service::Session& state);
  double WithoutFalseGain(double cost, service::Session& state, const Objective& objective);
  void Pay(StepResult& result);

  service::Loader loader_;
  std::shared_ptr<const Rules> rules_;
  base::Rng rng_;
  Stage stage_;
  std::optional<service::Session> session_;
  Progress progress_;
};

}  // namespace passgym::env
