#include "driver/project/member_jobs.h"

#include <format>

#include "base/text.h"
#include "plan/safe_passes.h"
#include "search/evaluator.h"

namespace passgym::driver {

MemberJobs::MemberJobs(const Member& member, search::JobOptions options,
                       std::shared_ptr<service::Service> service)
    : member_(member), options_(std::move(options)), service_(std::move(service)) {
  for (size_t variant = 0; variant < member.variants.size(); ++variant) JobFor(variant);
}

search::Job& MemberJobs::JobFor(size_t variant, const std::vector<std::string>& flags) {
  options_.program = member_.variants[variant].program;
  options_.flags = member_.variants[variant].flags;
  base::Append(options_.flags, flags);
  return jobs_.try_emplace({variant, flags}, options_, service_).first->second;
}

plan::Plan MemberJobs::PlanFor(search::Job& job, const Setting& setting) const {
  return setting.HasBaselinePlan() ? job.problem().FallbackPlan()
                                   : env::Resolved(setting.SelfContainedPlan(), *service_);
}

Setting MemberJobs::SettingFor(plan::Plan plan) {
  // A policy may name passes that the contract has since ruled out.
  std::erase_if(plan.opening, plan::AreLeftOut);
  return Setting::Of(plan, std::bind_front(&env::Problem::Define, &problem()),
                     options_.liberties.fast_math);
}

double MemberJobs::Ratio(const Setting& setting) try {
  std::vector<double> ratios;
  for (size_t variant = 0; variant < member_.variants.size(); ++variant) {
    search::Job& job = JobFor(variant, setting.flags);
    service::Session session =
        job.problem().After(job.problem().Lower(PlanFor(job, setting)).pipeline);
    job.problem().Judge(session);
    env::Problem& plain = JobFor(variant).problem();
    plain.Check(session);
    const double baseline = plain.BaselineCost();
    ratios.push_back(baseline > 0 ? std::max(plain.Cost(session) / baseline, 1e-6) : 1);
  }
  return service::GeometricMean(ratios);
} catch (const service::CompilerFailure&) {
  return search::kRejected;
}

std::vector<Figure> MemberJobs::Settle(const Setting& setting) {
  std::vector<Figure> figures;
  const size_t variants = member_.variants.size();
  for (size_t variant = 0; variant < variants; ++variant) {
    search::Job& plain = JobFor(variant);
    search::Job& flagged = JobFor(variant, setting.flags);
    // With no plan, and no other level to follow, the launcher leaves a link unguarded.
    const bool is_stock_link = member_.kind == Member::Kind::kLink && setting.IsBaseline() &&
                               !plain.problem().unit()->HasOtherLevel();
    const search::Job::Outcome outcome =
        is_stock_link ? plain.Baseline() : plain.ReplayOf(flagged, PlanFor(flagged, setting));
    if (outcome.timing) {
      for (size_t place = 0; const std::string& name : plain.problem().bed().CaseNames()) {
        const auto [baseline, cost] = outcome.timing->OfCase(place++).seconds;
        figures.push_back({name, baseline, setting.IsBaseline() ? baseline : cost});
      }
      continue;
    }
    if (!baselines_.contains(variant)) baselines_[variant] = plain.Baseline().cost;
    figures.push_back({variants > 1 ? std::format("compile {}", variant + 1) : "",
                       baselines_[variant], outcome.cost});
  }
  return figures;
}

LinkFigures MemberJobs::Compare(const Setting& setting) {
  search::Job& job = JobFor(0);
  const search::Job::Outcome baseline = job.Baseline();
  search::Report report = job.Finish(
      setting.IsBaseline() ? job.Fallback(baseline) : job.Replay(PlanFor(job, setting)), baseline);
  return {report.baseline_bytes, report.bytes, std::move(report.functions)};
}

std::string MemberJobs::Digest() {
  std::string digests;
  for (size_t variant = 0; variant < member_.variants.size(); ++variant) {
    const service::Unit& unit = *JobFor(variant).problem().unit();
    digests += unit.SourceDigest() + base::Join(unit.cc1_args, " ");
  }
  return digests;
}

}  // namespace passgym::driver
