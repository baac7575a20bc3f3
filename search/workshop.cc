#include "search/workshop.h"

#include <algorithm>
#include <format>
#include <utility>

#include "search/per_function/blueprint.h"
#include "search/per_function/size_options.h"

namespace passgym {
namespace {

std::string KeyOf(const Query& query) {
  return std::format("{:d}{:d}{}", query.wants_cost, query.wants_functions, query.pipeline.Text());
}

}  // namespace

Workshop::Workshop(Problem& problem, int jobs) : problem_(problem), pricer_(problem.objective()) {
  if (jobs != 1) pool_.emplace(*problem.service(), jobs);
}

void Workshop::KeepPace(size_t copies) {
  const Clock::time_point start = Clock::now();
  CompileBaseline(*problem_.unit(), problem_.service()->options());
  pace_.emplace(Clock::now() - start, copies);
}

void Workshop::Prepare(std::span<const Query> queries) {
  if (!pool_) return;
  auto earlier = std::exchange(orders_, {});
  for (const Query& query : queries) {
    const std::string key = KeyOf(query);
    orders_.insert(earlier.extract(key));
    const auto [place, is_new] = orders_.try_emplace(key);
    if (!is_new) continue;
    Order& order = place->second;
    order.wanted = std::make_shared<bool>();
    order.product = pool_->Submit([this, query, allowance = Allowance(),
                                   wanted = std::weak_ptr(order.wanted)](const auto& service) {
      return wanted.expired() ? Product() : Make(query, service, allowance);
    });
  }
}

Workshop::Product Workshop::Compile(const Query& query) {
  const auto order = orders_.extract(pool_ ? KeyOf(query) : "");
  Product product =
      order ? pool_->Await(order.mapped().product) : Make(query, problem_.service(), Allowance());
  if (pace_) pace_->Spend(product.time);
  return product;
}

Workshop::Product Workshop::Make(const Query& query, std::shared_ptr<Service> service,
                                 std::optional<Seconds> allowance) {
  const Pipeline pipeline = query.pipeline.Safe();
  Session session = problem_.Start(pipeline.Options(), std::move(service));
  if (allowance) session.set_allowance(*allowance);
  Product product;
  try {
    // One step at a time: after an edit, a candidate often falls back onto a remembered path.
    for (const std::string& step : pipeline.steps) session.Apply(step);
    if (problem_.objective().IsTimed()) {
      session.Measure();
    } else if (query.wants_cost) {
      problem_.Cost(session);
    }
    if (query.wants_cost) problem_.Judge(session);
    if (query.wants_functions) product.functions = PriceFunctions(session, pipeline);
  } catch (const CompilerFailure& error) {
    if (!allowance || error.failure().kind != Failure::Kind::kTimeout) throw;
    return {.time = *allowance};
  }
  session.set_allowance(Seconds::max());
  product.time = session.time_taken();
  product.session = std::move(session);
  return product;
}

FunctionCosts Workshop::PriceFunctions(Session& session, const Pipeline& pipeline) {
  if (std::ranges::none_of(session.options(), TiesFunctions)) return pricer_.Price(session);
  const Pipeline apart = Blueprint(pipeline).WithFunctionsApart().Spell();
  Session other = problem_.Start(apart.Options(), session.service());
  other.Apply(apart.steps);
  return pricer_.Price(other);
}

std::optional<Seconds> Workshop::Allowance() const {
  return pace_ ? std::optional(pace_->Allowance()) : std::nullopt;
}

}  // namespace passgym
