#include "env/environment_base.h"

#include <algorithm>
#include <format>
#include <random>

#include "base/files.h"
#include "env/environment.h"
#include "env/inline_environment.h"
#include "env/plan_environment.h"

namespace passgym::env {
namespace {

constexpr const char* kNoEpisode = "there is no episode; call reset first";

service::Loader NewLoader(const EnvironmentOptions& options) {
  return service::Loader(std::make_shared<service::Service>(options.service),
                         FindObjective(options.objective).goal);
}

}  // namespace

std::unique_ptr<EnvironmentBase> EnvironmentBase::Create(Task task,
                                                         const EnvironmentOptions& options) {
  service::Loader loader = NewLoader(options);
  auto rules = std::make_shared<Rules>(task, options, *loader.service());
  return Create(std::move(loader), std::move(rules));
}

std::unique_ptr<EnvironmentBase> EnvironmentBase::Create(service::Loader loader,
                                                         std::shared_ptr<const Rules> rules) {
  if (rules->task == Task::kPlan)
    return std::make_unique<PlanEnvironment>(std::move(loader), std::move(rules));
  if (rules->task == Task::kInlining)
    return std::make_unique<InlineEnvironment>(std::move(loader), std::move(rules));
  return std::make_unique<Environment>(std::move(loader), std::move(rules));
}

EnvironmentBase::EnvironmentBase(service::Loader loader, std::shared_ptr<const Rules> rules)
    : loader_(std::move(loader)), rules_(std::move(rules)), rng_(std::random_device()()) {}

EnvironmentBase::EnvironmentBase(Task task, const EnvironmentOptions& options)
    : EnvironmentBase(NewLoader(options), nullptr) {
  rules_ = std::make_shared<Rules>(task, options, *service());
}

std::unique_ptr<EnvironmentBase> EnvironmentBase::Sibling(
    std::shared_ptr<service::Service> service) const {
  return Create(loader_.Sibling(std::move(service)), rules_);
}

Observation EnvironmentBase::Reset(std::optional<uint64_t> seed,
                                   const std::optional<service::Program>& program,
                                   const std::optional<plan::Plan>& start) {
  if (start && rules_->task == Task::kPasses)
    throw base::InputError("only Plan-v0 and Inline-v0 start from a plan");
  if (seed) rng_ = base::Rng(*seed);
  int redraws = 0;
  do {
    BeginOn(loader_.Load(program ? *program : rules_->dataset.Sample(rng_)), start);
  } while (!program && redraws++ < RedrawsAllowed());
  if (rules_->objective.IsTimed()) BaselineCost();  // Throws if the program cannot run.
  return Observe(rules_->observation);
}

void EnvironmentBase::BeginOn(std::shared_ptr<const service::Unit> unit,
                              const std::optional<plan::Plan>& start) {
  if (problem_ != nullptr && problem_->unit()->IsSameAs(*unit)) return BeginOn(problem_, start);
  const auto problem =
      std::make_shared<Problem>(rules_->objective, service(), std::move(unit), rules_->liberties);
  problem->bed().set_rounds(rules_->repeats);
  BeginOn(problem, start);
}

void EnvironmentBase::BeginOn(std::shared_ptr<Problem> problem,
                              const std::optional<plan::Plan>& start) {
  const bool is_new = problem != problem_;
  if (is_new) {
    problem_ = std::move(problem);
    baseline_cost_.reset();
    costs_of_a_breach_.clear();
  }
  progress_ = {.start = start};
  try {
    Begin(is_new);
  } catch (...) {
    progress_.reset();
    problem_.reset();
    throw;
  }
}

int EnvironmentBase::CheckedAction(int64_t action) const {
  if (action >= 0 && action < std::ssize(rules_->action_names)) return static_cast<int>(action);
  throw base::InputError(std::format("action {} is not in the range 0 to {}", action,
                                     rules_->action_names.size() - 1));
}

// A learner that cannot see the horizon has to add the value of what would follow it.
void EnvironmentBase::EndAtHorizon(StepResult& result) const {
  (rules_->observation.ShowsHorizon() ? result.terminated : result.truncated) = true;
}

StepResult EnvironmentBase::Completed(StepResult result) {
  progress().total_reward += result.reward;
  result.observation = Observe(rules_->observation);
  std::ranges::move(StateInfo(), std::back_inserter(result.info));
  return result;
}

service::Session EnvironmentBase::StartingSession(bool at_baseline) const {
  service::Session session = problem().Start();
  if (!rules_->liberties.fast_math.empty())
    session.Apply(problem().StepFor({.passes = std::string(plan::kFastMathAction)}));
  if (at_baseline) session.Apply(problem().StepFor({.passes = std::string(plan::kBaselineAction)}));
  return session;
}

// Later steps may still mend a breach, as they do in most unoptimised programs that have one. So it
// is no failure.
double EnvironmentBase::CostOf(service::Session& state, const Objective& objective) {
  const double cost = objective.cost(state, problem().bed(), {});
  auto least = costs_of_a_breach_.find(&objective);
  if (least == costs_of_a_breach_.end()) {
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
    least = costs_of_a_breach_.emplace(&objective, known).first;
  }
  return cost < least->second && !problem().contract().Breach(state).empty() ? least->second : cost;
}

double EnvironmentBase::BaselineCost() {
  Problem& current = problem();
  if (!baseline_cost_) baseline_cost_ = current.BaselineCost();
  return *baseline_cost_;
}

double EnvironmentBase::CostAt(Point point, const Objective& objective) {
  if (point == Point::kNow) {
    NoteCompile();
    return CostOf(session(), objective);
  }
  service::Session other = StartingSession(point == Point::kBaseline);
  return objective.cost(other, problem().bed(), {});
}

std::vector<double> EnvironmentBase::Times(int rounds) {
  problem().bed().Check(session());
  return problem().bed().Times(session().Object(), rounds);
}

void EnvironmentBase::Write(const std::filesystem::path& path, const std::string& extension) {
  const service::Program& program = problem().unit()->program;
  const service::Format format =
      service::FormatOf(std::filesystem::path(path).concat(extension), program);
  base::CheckWritable(path, program.Files());
  base::CheckWritable(path, problem().unit()->files);
  problem().Judge(session());
  Check();
  service::WriteOutput(path, program, session().Export(format));
}

SavedEnvironment EnvironmentBase::Save() const {
  if (!progress_) return {.rng = rng_.state()};
  return {rng_.state(),         problem_->unit()->Serialize(), progress_->actions,
          progress_->paid_cost, progress_->total_reward,       progress_->failed,
          progress_->start};
}

void EnvironmentBase::Restore(const SavedEnvironment& saved) {
  rng_ = base::Rng(saved.rng);
  if (saved.unit.empty()) return progress_.reset();
  BeginOn(loader_.Restore(saved.unit), saved.start);
  Replay(saved);
}

Problem& EnvironmentBase::problem() const {
  progress();
  return *problem_;
}

EnvironmentBase::Progress& EnvironmentBase::progress() {
  if (!progress_) throw base::InputError(kNoEpisode);
  return *progress_;
}

const EnvironmentBase::Progress& EnvironmentBase::progress() const {
  if (!progress_) throw base::InputError(kNoEpisode);
  return *progress_;
}

}  // namespace passgym::env
