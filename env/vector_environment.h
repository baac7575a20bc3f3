// Many environments that step together on a pool of services. Results are those of the same
// environments stepped one after another, whatever the number of workers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "env/environment.h"
#include "env/step_forecast.h"
#include "env/step_queue.h"
#include "service/client/service_pool.h"

namespace passgym::env {

// When an episode that has ended gives way to the next. These are Gymnasium's modes.
enum class Autoreset {
  kNextStep,  // In the next step, whose action is ignored.
  kSameStep,  // In the step that ends it, which then shows the new episode.
  kDisabled   // Only in Reset.
};

struct VectorOptions {
  int size = 1;
  std::optional<int> workers;  // By default, as many as there are cores to run on.
  Autoreset autoreset = Autoreset::kNextStep;
  // Gymnasium's max_episode_steps. Unlike the horizon, it truncates without a final reward.
  std::optional<int> step_limit;
};

struct ResetOrder {
  bool is_wanted = true;  // If not, the episode goes on.
  std::optional<uint64_t> seed;
  std::optional<service::Program> program;  // For this episode alone, as is the plan.
  std::optional<plan::Plan> start;
};

// What one environment did in a call: a step, the start of an episode, both in that order, or none.
struct Outcome {
  // Its observation is in the batch, and stays here only if another episode has `started` since.
  std::optional<StepResult> step;
  std::shared_ptr<const service::Unit> started;
  Info start_info;
};

// Each member has an entry or a row for each environment, and is the caller's to keep.
struct VectorBatch {
  // The rows of vectors end to end, or else the observations that have no fixed length.
  std::variant<std::vector<int64_t>, std::vector<float>, std::vector<Observation>> observations;
  std::vector<double> rewards;
  std::vector<uint8_t> terminated;
  std::vector<uint8_t> truncated;
  std::vector<Outcome> outcomes;
};

// One thread at a time may use it. Misuse throws InputError before any environment moves. If an
// environment throws, as for a program that does not compile, the others still do their part.
class VectorEnvironment {
 public:
  static constexpr int kMaxSize = 1 << 16;

  // Its environments follow the rules of `model`, and all of them share one cache with it.
  VectorEnvironment(const EnvironmentBase& model, const VectorOptions& options);
  VectorEnvironment(const VectorEnvironment&) = delete;
  VectorEnvironment& operator=(const VectorEnvironment&) = delete;
  ~VectorEnvironment();

  // Environment i gets seed + i.
  VectorBatch Reset(std::optional<uint64_t> seed = {});
  VectorBatch Reset(std::span<const ResetOrder> orders);

  // The actions of each environment, end to end.
  VectorBatch Step(std::span<const int64_t> actions);

  // Step in two halves, so that no environment waits for a slow one. Send starts a step in each of
  // the environments named. Receive gives the first `count` to finish, and says which they are. If
  // a step has thrown, it throws that instead, and keeps the others. A reset drops a step's result.
  void Send(std::span<const int64_t> actions, std::span<const int64_t> indices);
  std::pair<VectorBatch, std::vector<size_t>> Receive(int64_t count);
  std::optional<size_t> failed() const { return failed_; }  // Whose error the last Receive threw.

  // The rows of their ActionMasks end to end.
  std::vector<uint8_t> ActionMasks(std::span<const int64_t> indices) const;

  // An environment that was sent a step is not to be used before this, or Receive, says so.
  void Await(size_t index) const { queue_.Await(index); }

  EnvironmentBase& operator[](size_t index) { return *environments_[index]; }
  size_t size() const { return environments_.size(); }
  int workers() const { return pool_.size(); }

  // The time that workers have spent on environments, summed over them.
  base::Seconds busy_time() const { return busy_time_; }

 private:
  // Runs `work` for each environment, which returns its observation.
  using Work = std::function<Observation(size_t index, Outcome& outcome)>;
  VectorBatch Run(const Work& work);

  struct SentStep {
    std::vector<int> actions;
    Outcome outcome;
    Observation observation;
  };

  size_t CheckedIndex(int64_t index) const;
  std::vector<int> CheckedActions(size_t index, std::span<const int64_t> actions) const;
  bool HasEnded(const EnvironmentBase& environment) const;
  Observation Advance(EnvironmentBase& environment, std::span<const int> actions,
                      Outcome& outcome) const;

  VectorOptions options_;
  std::vector<std::unique_ptr<EnvironmentBase>> environments_;
  std::vector<SentStep> sent_;
  service::ServicePool pool_;  // Its threads use the members above.
  StepQueue queue_;
  std::optional<size_t> failed_;
  StepForecast forecast_;
  std::vector<service::Chore> chores_;  // Of each environment in the current call.
  std::vector<base::Seconds> times_;    // That they took.
  base::Seconds busy_time_{};
};

}  // namespace passgym::env
