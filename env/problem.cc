#include "env/problem.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "plan/baseline_stages.h"
#include "plan/safe_passes.h"
#include "service/api/profile.h"
#include "service/api/tolerance.h"

namespace passgym::env {
namespace {

// Flags for clang can opt in as well, and then the baseline's own results are only one of many.
std::optional<double> ToleranceFor(const service::Unit& unit, const Liberties& liberties) {
  const bool is_inexact = std::ranges::any_of(unit.cc1_args, [](const std::string& arg) {
    return arg == "-mreassociate" || arg == "-freciprocal-math" || arg == "-fapprox-func" ||
           arg == "-ffp-contract=fast" || (arg.starts_with("-fveclib=") && arg != "-fveclib=none");
  });
  if (liberties.fast_math.empty() && !is_inexact) return liberties.tolerance;
  return liberties.tolerance.value_or(service::kDefaultTolerance);
}

}  // namespace

void Liberties::Validate() const {
  plan::FastMathStep(fast_math);
  if (tolerance && !(*tolerance >= 0 && *tolerance < 1)) {
    throw base::InputError("the tolerance must be at least 0 and below 1");
  }
}

Problem::Problem(const Objective& objective, std::shared_ptr<service::Service> service,
                 std::shared_ptr<const service::Unit> unit, const Liberties& liberties)
    : objective_(objective),
      service_(std::move(service)),
      unit_(std::move(unit)),
      liberties_(liberties),
      tolerance_(ToleranceFor(*unit_, liberties)),
      contract_(service_, unit_, /*keeps_floats=*/liberties.fast_math.empty()),
      bed_(service_, unit_, tolerance_) {}

std::string Problem::StepFor(const plan::Action& action, std::vector<std::string>* notes) {
  return plan::LowerStep(action.passes, std::bind_front(&Problem::Define, this), notes);
}

plan::Lowered Problem::Lower(const plan::Plan& plan, std::vector<std::string>* notes) {
  return plan::Lower(plan, std::bind_front(&Problem::Define, this), notes);
}

plan::Replay Problem::Bind(const plan::Plan& plan) {
  plan::Replay replay{.plan = plan};
  plan::Lower(plan, [&](std::string_view name) {
    return replay.definitions[std::string(name)] = Define(name);
  });
  return replay;
}

service::Session Problem::Start(std::vector<std::string> options,
                                std::shared_ptr<service::Service> service) {
  return contract_.Start(service ? std::move(service) : service_, std::move(options));
}

service::Session Problem::After(const plan::Pipeline& pipeline) {
  const plan::Pipeline safe = pipeline.Safe();
  service::Session session = Start(safe.Options());
  session.Apply(safe.steps);
  return session;
}

void Problem::Judge(service::Session& session) {
  const std::string breach = contract_.Breach(session);
  if (!breach.empty())
    throw service::CompilerFailure(session.Explain({service::Failure::Kind::kBreach, breach}));
}

service::Session Problem::FallbackSession() {
  const std::optional<plan::Pipeline>& fallback = contract_.Fallback();
  return fallback ? After(*fallback) : BaselineSession(service_, unit_);
}

plan::Plan Problem::FallbackPlan() {
  const std::optional<plan::Pipeline>& safer = contract_.Fallback();
  return safer && safer->steps != std::vector{unit_->baseline} ? plan::Plan{safer->steps}
                                                               : plan::Plan::Baseline();
}

std::string Problem::Define(std::string_view name) {
  // The linker's passes have one that the contract leaves out. The user has not asked for it.
  const auto own = [&](const std::string& passes) {
    return unit_->link ? plan::SafePasses(passes) : passes;
  };
  if (name == plan::kBaselineAction) return own(unit_->baseline);
  if (name == plan::kPrintedBaseline) return own(unit_->baseline_passes);
  if (name == plan::kFastMathAction) return plan::FastMathStep(liberties_.fast_math);
  if (!liberties_.specialize) return "";
  const std::optional<service::KernelCall>& kernel = unit_->program.kernel;
  if (name == plan::kSpecializeAction && kernel) return service::SpecializeStep(*kernel);
  // The estimate is to be the same on machines that can and cannot run the program.
  const bool is_estimate = objective_.goal == plan::Goal::kSpeed && !objective_.IsTimed();
  if (is_estimate || !bed_.Obstacle().empty()) return "";
  const std::vector<std::string> runs = bed_.ProfileRuns(Start());
  return name == plan::kProfileAction ? service::ProfileStep(runs) : service::SpecializeStep(runs);
}

double Problem::Cost(service::Session& session, std::optional<double> to_beat) {
  return objective_.cost(session, bed_, to_beat);
}

double Problem::BaselineCost() {
  if (objective_.IsTimed()) return bed_.BaselineTiming().Overall().seconds.baseline;
  service::Session session = BaselineSession(service_, unit_);
  return Cost(session);
}

double Problem::FallbackCost() {
  if (!contract_.Fallback()) return BaselineCost();
  service::Session session = FallbackSession();
  return Cost(session);
}

bool Problem::Check(service::Session& session) {
  if (!bed_.Obstacle().empty()) return false;
  bed_.Check(session);
  return true;
}

}  // namespace passgym::env
