#include "search/program_evaluator.h"

#include <algorithm>
#include <format>
#include <utility>

#include "plan/plan_json.h"

namespace passgym::base {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Digest, low, high)
}  // namespace passgym::base

namespace passgym::service {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionFacts, digest, instructions, suits_ipra, suits_outliner,
                                   loops, calls)
}  // namespace passgym::service

namespace passgym::search {

ProgramEvaluator::ProgramEvaluator(env::Problem& problem, std::vector<plan::Action> actions,
                                   Options options, Journal* journal)
    : Evaluator(std::move(options)),
      problem_(problem),
      actions_(std::move(actions)),
      journal_(journal),
      function_costs_(problem.objective()) {
  if (this->options().jobs != 1) pool_.emplace(*problem.service(), this->options().jobs);
  problem_.contract().Prepare();  // Or else a worker would, with the caller's heartbeat.
  env::Space space = env::Space::Of(problem, actions_);
  if (this->options().keeps_to_llvms_passes) space.KeepToLlvmsPasses(problem);
  // The baseline lacks those choices, so it is no result.
  if (const auto& kept = this->options().kept_module; kept && *kept != plan::Plan::Baseline()) {
    Begin(std::move(space), kRejected, kRejected);
    return;
  }
  const double baseline_cost = problem_.BaselineCost();
  Begin(std::move(space), baseline_cost, problem_.FallbackCost());
  if (!problem_.objective().IsTimed()) return;  // Other searches must repeat under a seed.
  // Each case may get a version of its own.
  const std::optional<service::KernelCall>& kernel = problem_.unit()->program.kernel;
  const size_t copies =
      1 +
      (this->space().Find(plan::kSpecializeAction) != nullptr && kernel ? kernel->cases.size() : 0);
  const base::Clock::time_point start = base::Clock::now();
  service::CompileBaseline(*problem_.unit(), problem_.service()->options());
  pace_.emplace(base::Clock::now() - start, copies);
}

std::vector<std::string> ProgramEvaluator::NamesOfSteps(const plan::Plan& plan) const {
  std::vector<std::string> names = problem_.Lower(plan).Names();
  for (std::string& name : names) {
    const auto own = std::ranges::find(actions_, name, &plan::Action::passes);
    if (own != actions_.end()) name = own->name;
  }
  return names;
}

base::Digest ProgramEvaluator::KeyOf(const plan::Plan& plan) {
  return base::Digest::Of(problem_.Lower(plan).pipeline.Text());
}

void ProgramEvaluator::Prepare(std::span<const Request> requests) {
  auto earlier = std::exchange(pending_, {});
  for (const Request& request : requests) {
    if (journal_ != nullptr && journal_->Has(QuestionOf(request))) continue;
    const std::tuple key(request.plan, request.wants_cost, request.wants_functions);
    pending_.insert(earlier.extract(key));
    const auto [place, is_new] = pending_.try_emplace(key);
    if (!is_new) continue;
    Pending& pending = place->second;
    pending.wanted = std::make_shared<bool>();
    pending.compiled = pool_->Submit([this, request, allowance = Allowance(),
                                      wanted = std::weak_ptr(pending.wanted)](const auto& service) {
      return wanted.expired() ? Compiled() : Compile(request, service, allowance);
    });
  }
}

base::Digest ProgramEvaluator::QuestionOf(const Request& request) {
  return base::Digest::Of(plan::ToJson(request.plan).dump())
      .Then(std::format("{} {}", request.wants_cost, request.wants_functions));
}

Evaluation ProgramEvaluator::Price(const Request& request) {
  if (journal_ == nullptr) return PriceAnew(request);
  const base::Digest question = QuestionOf(request);
  if (const std::optional<nlohmann::json> known = journal_->Recall(question)) {
    Evaluation evaluation{.plan = known->at("plan"),
                          .cost = request.wants_cost ? known->at("cost").get<double>() : kRejected,
                          .functions = known->at("functions"),
                          .facts = known->at("facts")};
    function_costs_.Add(problem_.Lower(request.plan.WithFunctionsApart()).pipeline.Options(),
                        evaluation.facts, evaluation.functions);
    return evaluation;
  }
  Evaluation evaluation = PriceAnew(request);
  journal_->Add(question, {{"plan", evaluation.plan},
                           {"cost", evaluation.cost},
                           {"functions", evaluation.functions},
                           {"facts", evaluation.facts}});
  return evaluation;
}

Evaluation ProgramEvaluator::PriceAnew(const Request& request) {
  const auto pending =
      pending_.extract({request.plan, request.wants_cost, request.wants_functions});
  Compiled compiled = pending ? pool_->Await(pending.mapped().compiled)
                              : Compile(request, problem_.service(), Allowance());
  if (pace_) pace_->Spend(compiled.time);
  if (!compiled.session) return {request.plan, "it takes far longer to compile than the baseline"};
  Evaluation evaluation{.plan = request.plan,
                        .functions = std::move(compiled.functions),
                        .facts = std::move(compiled.facts)};
  if (!request.wants_cost) return evaluation;
  service::Session& session = *compiled.session;
  evaluation.cost = problem_.Cost(session, best_cost());
  evaluation.plan =
      compiled.lowered.Keeping(session.EffectiveSteps(compiled.lowered.origins.size()));
  if (WouldBeBest(evaluation) || options().checks_every_plan) problem_.Check(session);
  return evaluation;
}

ProgramEvaluator::Compiled ProgramEvaluator::Compile(const Request& request,
                                                     std::shared_ptr<service::Service> service,
                                                     std::optional<base::Seconds> allowance) {
  Compiled compiled{problem_.Lower(request.plan)};
  const plan::Pipeline& pipeline = compiled.lowered.pipeline;
  service::Session session = problem_.Start(pipeline.Options(), std::move(service));
  if (allowance) session.set_allowance(*allowance);
  try {
    // One step at a time: after an edit, a plan often falls back onto a remembered path.
    for (const std::string& step : pipeline.steps) session.Apply(step);
    if (problem_.objective().IsTimed()) {
      session.Measure();
    } else if (request.wants_cost) {
      problem_.Cost(session);
    }
    if (request.wants_cost || options().checks_every_plan) problem_.Judge(session);
    if (request.wants_functions) PriceFunctions(session, compiled);
  } catch (const service::CompilerFailure& error) {
    if (!allowance || error.failure().kind != service::Failure::Kind::kTimeout) throw;
    return {.time = *allowance};
  }
  session.set_allowance(base::Seconds::max());
  compiled.time = session.time_taken();
  compiled.session = std::move(session);
  return compiled;
}

void ProgramEvaluator::PriceFunctions(service::Session& session, Compiled& compiled) {
  if (problem_.objective().function_costs == nullptr) return;
  std::optional<service::Session> other;
  if (const plan::Plan apart = compiled.lowered.plan.WithFunctionsApart();
      apart != compiled.lowered.plan) {
    const plan::Pipeline pipeline = problem_.Lower(apart).pipeline;
    other = problem_.Start(pipeline.Options(), session.service());
    other->Apply(pipeline.steps);
  }
  service::Session& priced = other ? *other : session;
  compiled.facts = priced.Functions();
  compiled.functions = function_costs_.Price(priced, compiled.facts);
}

std::optional<base::Seconds> ProgramEvaluator::Allowance() const {
  return pace_ ? std::optional(pace_->Allowance()) : std::nullopt;
}

}  // namespace passgym::search
