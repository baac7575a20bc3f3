#include "env/environment.h"

#include <algorithm>
#include <array>
#include <format>
#include <random>
#include <utility>

#include "base/text.h"
#include "datasets/dataset.h"

namespace passgym::env {
namespace {

struct Mode {
  std::string_view name;
  bool value;
};

constexpr std::array<Mode, 2> kStarts = {{{"unoptimized", false}, {"baseline", true}}};
constexpr std::array<Mode, 2> kRewards = {{{"step", true}, {"final", false}}};

constexpr int kMostDraws = 10;

base::Rng Unseeded() { return base::Rng(std::random_device()()); }

service::Session StartingSession(Problem& problem, bool at_baseline) {
  service::Session session = problem.Start();
  if (!problem.liberties().fast_math.empty()) {
    session.Apply(problem.StepFor({.passes = std::string(plan::kFastMathAction)}));
  }
  if (at_baseline) session.Apply(problem.StepFor({.passes = std::string(plan::kBaselineAction)}));
  return session;
}

}  // namespace

// The same for an environment and its forks and siblings.
struct Environment::Rules {
  Rules(const EnvironmentOptions& options, service::Service& service)
      : objective(FindObjective(options.objective)),
        liberties(options.liberties),
        dataset_names(options.dataset),
        dataset(options.dataset, options.flags, /*runnable_only=*/objective.IsTimed()),
        observation(options.observation),
        horizon(options.horizon),
        starts_at_baseline(base::FindByName(kStarts, options.start, "start").value),
        pays_each_step(base::FindByName(kRewards, options.reward, "reward").value),
        actions(MakeActions(options.actions, service, objective.goal)) {
    liberties.Validate();
    if (horizon < 1) throw base::InputError("the horizon must be at least 1");
    if (!options.service.plugins.empty()) service.LlvmVersion();  // Do they load?
  }

  Rules(const models::Stepping& policy, const Problem& problem)
      : objective(problem.objective()),
        liberties(problem.liberties()),
        dataset(EnvironmentOptions().dataset, {}),
        observation(policy.observation),
        horizon(policy.horizon),
        starts_at_baseline(policy.starts_at_baseline),
        pays(false),
        actions(policy.actions) {}

  const Objective& objective;
  const Liberties liberties;
  const std::vector<std::string> dataset_names;
  const datasets::Dataset dataset;
  const ObservationSpec observation;
  const int horizon;
  const bool starts_at_baseline;
  const bool pays = true;
  const bool pays_each_step = false;
  const std::vector<plan::Action> actions;
};

Environment::Environment(const EnvironmentOptions& options)
    : loader_(std::make_shared<service::Service>(options.service),
              FindObjective(options.objective).goal),
      rules_(std::make_shared<Rules>(options, *service())),
      rng_(Unseeded()) {}

Environment::Environment(const models::Stepping& policy, Problem& problem)
    : Environment(service::Loader(problem.service(), problem.objective().goal),
                  std::make_shared<Rules>(policy, problem), base::Rng(0)) {
  stage_.problem = {std::shared_ptr<void>(), &problem};
  stage_.steps.resize(rules_->actions.size());
  session_ = StartingSession(problem, rules_->starts_at_baseline);
}

Environment::Environment(service::Loader loader, std::shared_ptr<const Rules> rules, base::Rng rng)
    : loader_(std::move(loader)), rules_(std::move(rules)), rng_(rng) {}

Observation Environment::Reset(std::optional<uint64_t> seed,
                               const std::optional<service::Program>& program) {
  if (seed) rng_ = base::Rng(*seed);
  // A generated program that never ends has no time, and another takes its place.
  for (int draws = 1;; ++draws) {
    Begin(loader_.Load(program ? *program : rules_->dataset.Sample(rng_)));
    if (!rules_->objective.IsTimed()) break;
    if (program || draws == kMostDraws || stage_.problem->bed().Obstacle().empty()) {
      BaselineCost();
      break;
    }
  }
  return Observe(rules_->observation);
}

void Environment::Begin(std::shared_ptr<const service::Unit> unit) {
  session_.reset();
  if (stage_.problem == nullptr || !stage_.problem->unit()->IsSameAs(*unit)) {
    stage_ = {std::make_shared<Problem>(rules_->objective, service(), std::move(unit),
                                        rules_->liberties)};
    stage_.steps.resize(rules_->actions.size());
  }
  progress_ = {};
  session_ = StartingSession(*stage_.problem, rules_->starts_at_baseline);
}

StepResult Environment::Step(std::span<const int> actions) {
  const size_t first = session().history().size();
  if (progress_.failed) throw base::InputError("the episode has ended in a failure; call reset");
  StepResult result;
  try {
    Take(actions);
    result.truncated = HasEnded();
    if (rules_->pays && (rules_->pays_each_step || result.truncated)) Pay(result);
  } catch (const service::CompilerFailure& error) {
    result = {.reward = std::min(-progress_.total_reward, 0.0), .failure = error.failure()};
    progress_.failed = true;
  }
  progress_.total_reward += result.reward;
  progress_.last_taken = session_->history().size() - first;
  result.changed = std::ranges::any_of(std::span(session_->history()).subspan(first),
                                       &service::Session::Step::changed);
  result.observation = Observe(rules_->observation);
  return result;
}

int Environment::CheckedAction(int64_t action) const {
  if (action >= 0 && action < std::ssize(rules_->actions)) return static_cast<int>(action);
  throw base::InputError(
      std::format("action {} is not in the range 0 to {}", action, rules_->actions.size() - 1));
}

bool Environment::Remembers(int action) {
  const service::Session& current = session();
  // Most steps are their action's own text, and working out another may cost a run.
  const std::shared_ptr<const std::string>& step = stage_.steps[CheckedAction(action)];
  return current.Remembers(step ? *step : rules_->actions[action].passes);
}

bool Environment::HasEnded() const { return progress_.failed || steps_taken() >= rules_->horizon; }

void Environment::Take(std::span<const int> actions) {
  std::vector<std::string> steps;
  for (const int action : actions) {
    std::shared_ptr<const std::string>& step = stage_.steps[CheckedAction(action)];
    if (!step)
      step = std::make_shared<std::string>(stage_.problem->StepFor(rules_->actions[action]));
    steps.push_back(*step);
  }
  const size_t first = session_->history().size();
  const auto note_taken = [&] {
    const std::span<const int> taken = actions.first(session_->history().size() - first);
    progress_.actions.insert(progress_.actions.end(), taken.begin(), taken.end());
  };
  try {
    session_->Apply(steps, rules_->observation.views());
  } catch (...) {
    note_taken();
    throw;
  }
  note_taken();
}

void Environment::Pay(StepResult& result) {
  if (!progress_.paid_cost) {
    service::Session start = StartingSession(*stage_.problem, rules_->starts_at_baseline);
    try {
      progress_.paid_cost = CostOf(start);
    } catch (const service::CompilerFailure& error) {
      if (rules_->starts_at_baseline) throw;
      // Coroutines, and inline assembly that needs constants, cannot do without some passes.
      service::Failure failure = error.failure();
      failure.message =
          "the unoptimised program has no cost to start from, so try "
          "start=\"baseline\": " +
          failure.message;
      throw service::CompilerFailure(failure);
    }
  }
  result.cost = Cost();
  const double baseline = BaselineCost();
  result.reward = (*progress_.paid_cost - *result.cost) / (baseline > 0 ? baseline : 1);
  progress_.paid_cost = result.cost;
}

Observation Environment::Observe(const ObservationSpec& spec) {
  return spec.Observe(
      {session(), progress_.actions, static_cast<int>(rules_->actions.size()), rules_->horizon});
}

std::vector<bool> Environment::ActionMasks() const {
  if (!session_) return std::vector(rules_->actions.size(), true);
  std::vector<bool> masks(rules_->actions.size(), true);
  auto step = session_->history().rbegin();
  for (auto action = progress_.actions.rbegin();
       action != progress_.actions.rend() && !step->changed; ++action, ++step) {
    masks[*action] = false;
  }
  if (std::ranges::count(masks, true) == 0) masks.flip();
  return masks;
}

double Environment::Cost() { return CostOf(session()); }

double Environment::CostOf(service::Session& state) {
  return WithoutFalseGain(problem().Cost(state), state, rules_->objective);
}

// Later steps may still mend a breach, as they do in most unoptimised programs that have one. So it
// is no failure, but it gains nothing over the baseline or the fallback either.
double Environment::WithoutFalseGain(double cost, service::Session& state,
                                     const Objective& objective) {
  auto least = stage_.costs_of_a_breach.find(&objective);
  if (least == stage_.costs_of_a_breach.end()) {
    const auto cost_of = [&](service::Session other) {
      return objective.cost(other, problem().bed(), {});
    };
    double known = &objective == &rules_->objective
                       ? BaselineCost()
                       : cost_of(BaselineSession(service(), problem().unit()));
    // The reference is often the baseline, which a sibling's process would have to compile again.
    problem().contract().Prepare();
    if (problem().contract().Fallback())
      known = std::max(known, cost_of(problem().FallbackSession()));
    least = stage_.costs_of_a_breach.emplace(&objective, known).first;
  }
  return cost < least->second && !problem().contract().Breach(state).empty() ? least->second : cost;
}

double Environment::BaselineCost() {
  if (!session_ || !stage_.baseline_cost) stage_.baseline_cost = problem().BaselineCost();
  return *stage_.baseline_cost;
}

double Environment::CostAt(Point point, const Objective& objective) {
  if (point != Point::kNow) {
    service::Session other = StartingSession(problem(), point == Point::kBaseline);
    return objective.cost(other, problem().bed(), {});
  }
  return WithoutFalseGain(objective.cost(session(), problem().bed(), {}), session(), objective);
}

std::vector<double> Environment::Times(int rounds) {
  problem().bed().Check(session());
  return problem().bed().Times(session().Object(), rounds);
}

std::string Environment::EarlierIr() {
  plan::Pipeline earlier = session().pipeline();
  earlier.steps.resize(earlier.steps.size() -
                       std::min(progress_.last_taken, progress_.actions.size()));
  return service::Session::After(service(), session_->unit(), earlier).Read(service::View::kIr);
}

bool Environment::Check() { return problem().Check(session()); }

void Environment::Write(const std::filesystem::path& path, const std::string& extension) {
  const service::Format format = service::FormatOf(std::filesystem::path(path).concat(extension));
  base::CheckWritable(path, session().unit()->program.Files());
  problem().Judge(session());
  Check();
  base::WriteFileAtomically(path, session().Export(format));
}

Environment Environment::Fork() {
  Environment fork(loader_, rules_, rng_);
  fork.stage_ = stage_;
  fork.progress_ = progress_;
  if (session_) fork.session_ = session_->Fork();
  return fork;
}

Environment Environment::Sibling(std::shared_ptr<service::Service> service) const {
  return {loader_.Sibling(std::move(service)), rules_, Unseeded()};
}

SavedEnvironment Environment::Save() const {
  return {.rng = rng_.state(),
          .unit = session_ ? session_->unit()->Serialize() : "",
          .actions = progress_.actions,
          .paid_cost = progress_.paid_cost,
          .total_reward = progress_.total_reward,
          .failed = progress_.failed};
}

void Environment::Restore(const SavedEnvironment& saved) {
  rng_ = base::Rng(saved.rng);
  if (saved.unit.empty()) return session_.reset();
  Begin(loader_.Restore(saved.unit));
  Take(saved.actions);
  progress_ = {saved.actions, saved.paid_cost, saved.total_reward, saved.failed};
}

const std::vector<plan::Action>& Environment::actions() const { return rules_->actions; }

const ObservationSpec& Environment::observation_spec() const { return rules_->observation; }

models::Policy Environment::PolicyWith(std::shared_ptr<const models::Scorer> scorer) const {
  if (rules_->observation.type() >= Observer::Type::kText) {
    throw base::InputError("a policy needs an observation that is a vector of numbers");
  }
  return {.objective = std::string(rules_->objective.name),
          .llvm = service()->LlvmVersion(),
          .trained_on = rules_->dataset_names,
          .body = models::Stepping{rules_->actions, rules_->observation.names(), rules_->horizon,
                                   rules_->starts_at_baseline, std::move(scorer)}};
}

Problem& Environment::problem() {
  session();
  return *stage_.problem;
}

service::Session& Environment::session() {
  if (!session_) throw base::InputError("there is no episode; call reset first");
  return *session_;
}

}  // namespace passgym::env
