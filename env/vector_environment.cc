#include "env/vector_environment.h"

#include <algorithm>
#include <format>
#include <new>
#include <set>
#include <utility>

#include "base/cores.h"

namespace passgym::env {
namespace {

// A module lives in one process, so a free worker can take on only what waits at an idle one. With
// recorded step costs, four for each worker balance within 2% of a process for each environment.
constexpr int kServicesPerWorker = 4;

// A reset may have to run clang.
constexpr base::Seconds kExpectedReset{0.05};

VectorOptions Settled(VectorOptions options) {
  if (options.size < 1 || options.size > VectorEnvironment::kMaxSize) {
    throw base::InputError(std::format("the number of environments must be from 1 to {}",
                                       VectorEnvironment::kMaxSize));
  }
  if (options.step_limit.value_or(1) < 1)
    throw base::InputError("the step limit must be at least 1");
  const int workers = options.workers.value_or(base::UsableCores());
  options.workers = std::min(workers, options.size);
  return options;
}

service::ServicePool MakePool(service::Service& model, const VectorOptions& options) {
  const int workers = options.workers.value_or(1);
  return {model, workers, workers > 1 ? std::min(options.size, kServicesPerWorker * workers) : 1};
}

void CheckCount(size_t count, std::string_view what, size_t environments) {
  if (count == environments) return;
  throw base::InputError(std::format("the number of {} is {}, but that of environments is {}", what,
                                     count, environments));
}

Observation Start(EnvironmentBase& environment, const ResetOrder& order, Outcome& outcome) {
  Observation first = environment.Reset(order.seed, order.program, order.start);
  outcome.started = environment.problem().unit();
  outcome.start_info = environment.StateInfo();
  return first;
}

template <typename Number>
std::vector<Number> Stack(const std::vector<Observation>& rows) {
  std::vector<Number> all;
  all.reserve(rows.size() * std::get<std::vector<Number>>(rows.front()).size());
  for (const Observation& row : rows) {
    const auto& values = std::get<std::vector<Number>>(row);
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

VectorBatch Collect(Observer::Type type, std::vector<Observation> observations,
                    std::vector<Outcome> outcomes) {
  VectorBatch batch{.outcomes = std::move(outcomes)};
  if (type <= Observer::Type::kIntegers) {
    batch.observations = Stack<int64_t>(observations);
  } else if (type <= Observer::Type::kReals) {
    batch.observations = Stack<float>(observations);
  } else {
    batch.observations = std::move(observations);
  }
  for (const Outcome& outcome : batch.outcomes) {
    batch.rewards.push_back(outcome.step ? outcome.step->reward : 0);
    batch.terminated.push_back(outcome.step && outcome.step->terminated);
    batch.truncated.push_back(outcome.step && outcome.step->truncated);
  }
  return batch;
}

}  // namespace

VectorEnvironment::VectorEnvironment(const EnvironmentBase& model, const VectorOptions& options)
    : options_(Settled(options)),
      sent_(options_.size),
      pool_(MakePool(*model.service(), options_)),
      queue_(pool_, model.service()->options().heartbeat,
             [this](size_t i) {
               auto& [actions, outcome, observation] = sent_[i];
               observation = Advance(*environments_[i], actions, outcome);
             }),
      forecast_(model.rules().action_names.size()),
      times_(options_.size) {
  for (size_t i = 0; i < times_.size(); ++i) {
    const size_t service = i % pool_.services().size();
    environments_.push_back(model.Sibling(pool_.services()[service]));
    chores_.push_back({.service = service});
  }
}

VectorEnvironment::~VectorEnvironment() {
  // The parent's threads may have been halfway through changing these, so they are never freed.
  if (queue_.IsOrphaned()) new (std::nothrow) std::pair(std::move(environments_), std::move(sent_));
}

VectorBatch VectorEnvironment::Reset(std::optional<uint64_t> seed) {
  std::vector<ResetOrder> orders(size());
  for (size_t i = 0; seed && i < size(); ++i) orders[i].seed = *seed + i;
  return Reset(orders);
}

VectorBatch VectorEnvironment::Reset(std::span<const ResetOrder> orders) {
  CheckCount(orders.size(), "resets", size());
  for (size_t i = 0; i < size(); ++i) {
    Await(i);
    if (!orders[i].is_wanted && !environments_[i]->HasEpisode()) {
      throw base::InputError(
          std::format("environment {} has no episode, so it cannot be left out", i));
    }
    chores_[i].expected = orders[i].is_wanted ? kExpectedReset : base::Seconds();
  }
  for (size_t i = 0; i < size(); ++i) {
    if (orders[i].is_wanted) queue_.Drop(i);
  }
  return Run([&](size_t i, Outcome& outcome) {
    EnvironmentBase& environment = *environments_[i];
    return orders[i].is_wanted ? Start(environment, orders[i], outcome)
                               : environment.Observe(environment.observation_spec());
  });
}

VectorBatch VectorEnvironment::Step(std::span<const int64_t> actions) {
  const auto rows = static_cast<size_t>(environments_.front()->rules().rows);
  CheckCount(actions.size() / rows, "actions", size());
  std::vector<std::vector<int>> checked(size());
  struct Timed {
    size_t index;
    int action;
    int64_t instructions;
  };
  std::vector<Timed> timed_steps;
  for (size_t i = 0; i < size(); ++i) {
    EnvironmentBase& environment = *environments_[i];
    checked[i] = CheckedActions(i, actions.subspan(i * rows, rows));
    if (checked[i].empty()) {
      chores_[i].expected = kExpectedReset;
      continue;
    }
    const int action = checked[i].front();
    const int64_t instructions = environment.Workload(action);
    const bool is_new = instructions > 0;
    chores_[i].expected = is_new ? forecast_.Expected(action, instructions) : base::Seconds();
    // A first step may also price the baseline, which says nothing about its action.
    if (is_new && environment.steps_taken() > 0) timed_steps.push_back({i, action, instructions});
  }
  VectorBatch batch = Run(
      [&](size_t i, Outcome& outcome) { return Advance(*environments_[i], checked[i], outcome); });
  for (const auto& [i, action, instructions] : timed_steps) {
    // Nor does a last one, with its failure, final reward or reset.
    if (!batch.terminated[i] && !batch.truncated[i]) {
      forecast_.Learn(action, instructions, times_[i]);
    }
  }
  return batch;
}

void VectorEnvironment::Send(std::span<const int64_t> actions, std::span<const int64_t> indices) {
  const auto rows = static_cast<size_t>(environments_.front()->rules().rows);
  CheckCount(actions.size() / rows, "actions", indices.size());
  std::vector<std::vector<int>> checked;
  std::set<size_t> named;
  for (const int64_t index : indices) {
    if (!named.insert(CheckedIndex(index)).second)
      throw base::InputError(std::format("environment {} is named twice", index));
    checked.push_back(CheckedActions(index, actions.subspan(checked.size() * rows, rows)));
  }
  for (size_t i = 0; i < indices.size(); ++i) {
    sent_[indices[i]] = {std::move(checked[i])};
    queue_.Add(indices[i], chores_[indices[i]].service);
  }
}

std::pair<VectorBatch, std::vector<size_t>> VectorEnvironment::Receive(int64_t count) {
  failed_.reset();
  if (count < 1 || std::cmp_greater(count, queue_.size())) {
    throw base::InputError(std::format(
        "cannot receive {} steps: {} have been sent and not received", count, queue_.size()));
  }
  std::vector<size_t> indices = queue_.Take(count, [this](size_t index) { failed_ = index; });
  std::vector<Observation> observations;
  std::vector<Outcome> outcomes;
  for (const size_t index : indices) {
    observations.push_back(std::move(sent_[index].observation));
    outcomes.push_back(std::move(sent_[index].outcome));
  }
  return {Collect(environments_[indices.front()]->observation_spec().type(),
                  std::move(observations), std::move(outcomes)),
          std::move(indices)};
}

// None if the episode has ended.
std::vector<int> VectorEnvironment::CheckedActions(size_t index,
                                                   std::span<const int64_t> actions) const {
  if (queue_.Has(index))
    throw base::InputError(std::format("environment {} has a step to be received", index));
  const EnvironmentBase& environment = *environments_[index];
  std::vector<int> checked;
  if (!HasEnded(environment)) {
    for (const int64_t action : actions) checked.push_back(environment.CheckedAction(action));
  } else if (options_.autoreset == Autoreset::kDisabled) {
    throw base::InputError(
        std::format("the episode of environment {} has ended; call reset", index));
  }
  return checked;
}

Observation VectorEnvironment::Advance(EnvironmentBase& environment, std::span<const int> actions,
                                       Outcome& outcome) const {
  if (!HasEnded(environment)) {
    StepResult& step = outcome.step.emplace(environment.Step(actions));
    if (environment.steps_taken() == options_.step_limit) step.truncated = true;
    if (options_.autoreset != Autoreset::kSameStep || !HasEnded(environment)) {
      return std::exchange(step.observation, {});
    }
  }
  return Start(environment, {}, outcome);
}

VectorBatch VectorEnvironment::Run(const Work& work) {
  std::vector<Observation> observations(size());
  std::vector<Outcome> outcomes(size());
  pool_.RunAll(chores_, [&](size_t i) {
    const base::Clock::time_point start = base::Clock::now();
    observations[i] = work(i, outcomes[i]);
    times_[i] = base::Clock::now() - start;
  });
  for (const base::Seconds time : times_) busy_time_ += time;
  return Collect(environments_.front()->observation_spec().type(), std::move(observations),
                 std::move(outcomes));
}

std::vector<uint8_t> VectorEnvironment::ActionMasks(std::span<const int64_t> indices) const {
  std::vector<uint8_t> all;
  for (const int64_t index : indices) {
    Await(CheckedIndex(index));
    const std::vector<bool> masks = environments_[index]->ActionMasks();
    all.insert(all.end(), masks.begin(), masks.end());
  }
  return all;
}

size_t VectorEnvironment::CheckedIndex(int64_t index) const {
  if (index >= 0 && std::cmp_less(index, size())) return index;
  throw base::InputError(
      std::format("environment {} is not in the range 0 to {}", index, size() - 1));
}

bool VectorEnvironment::HasEnded(const EnvironmentBase& environment) const {
  return environment.HasEnded() ||
         (options_.step_limit && environment.steps_taken() >= *options_.step_limit);
}

}  // namespace passgym::env
