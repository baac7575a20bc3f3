#include "search/workshop.h"

#include <utility>

namespace passgym {

Workshop::Workshop(Problem& problem, int jobs) : problem_(problem) {
  if (jobs != 1) pool_.emplace(*problem.service(), jobs);
}

void Workshop::KeepPace(size_t copies) {
  const Clock::time_point start = Clock::now();
  CompileBaseline(*problem_.unit(), problem_.service()->options());
  pace_.emplace(Clock::now() - start, copies);
}

void Workshop::Prepare(const std::vector<Pipeline>& pipelines) {
  auto earlier = std::exchange(orders_, {});
  for (const Pipeline& pipeline : pipelines) {
    orders_.insert(earlier.extract(pipeline.steps));
    const auto [place, is_new] = orders_.try_emplace(pipeline.steps);
    if (!is_new) continue;
    Order& order = place->second;
    order.wanted = std::make_shared<bool>();
    order.product = pool_->Submit([this, pipeline, allowance = Allowance(),
                                   wanted = std::weak_ptr(order.wanted)](const auto& service) {
      return wanted.expired() ? Product() : Make(pipeline, service, allowance);
    });
  }
}

std::optional<Session> Workshop::Compile(const Pipeline& pipeline) {
  const auto order = orders_.extract(pipeline.steps);
  Product product = order ? pool_->Await(order.mapped().product)
                          : Make(pipeline, problem_.service(), Allowance());
  if (pace_) pace_->Spend(product.time);
  return std::move(product.session);
}

Workshop::Product Workshop::Make(const Pipeline& pipeline, std::shared_ptr<Service> service,
                                 std::optional<Seconds> allowance) const {
  Session session(std::move(service), problem_.unit(), pipeline.Options());
  if (allowance) session.set_allowance(*allowance);
  try {
    // One step at a time: after an edit, a candidate often falls back onto a remembered path.
    for (const std::string& step : pipeline.steps) session.Apply(step);
    if (problem_.objective().IsTimed()) {
      session.Measure();
    } else {
      problem_.Cost(session);
    }
  } catch (const CompilerFailure& error) {
    if (!allowance || error.failure().kind != Failure::Kind::kTimeout) throw;
    return {.time = *allowance};
  }
  session.set_allowance(Seconds::max());
  const Seconds time = session.time_taken();
  return {std::move(session), time};
}

std::optional<Seconds> Workshop::Allowance() const {
  return pace_ ? std::optional(pace_->Allowance()) : std::nullopt;
}

}  // namespace passgym
