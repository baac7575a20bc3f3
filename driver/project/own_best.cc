#include "driver/project/own_best.h"

#include <atomic>
#include <format>
#include <numeric>
#include <set>

#include "base/parallel.h"
#include "base/text.h"
#include "driver/project/member_jobs.h"
#include "driver/project/tuned_entries.h"
#include "driver/project/workplace.h"
#include "search/cluster/tune_task.h"
#include "search/conditions.h"

namespace passgym::driver {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, part, baseline, cost)

namespace {

namespace fs = std::filesystem;

nlohmann::json Settled(const search::Report& report, MemberJobs& jobs) {
  // Where the baseline lacks something that the member's own level has, even a loss is a result.
  const bool needs_more_than_baseline = jobs.problem().contract().Fallback().has_value();
  Setting setting;
  std::vector<Figure> figures;
  try {
    if (report.cost < report.baseline || needs_more_than_baseline) {
      setting = jobs.SettingFor(report.plan);
      figures = jobs.Settle(setting);
    }
  } catch (const service::CompilerFailure&) {
    figures.clear();  // It does not suit another variant.
  }
  if (figures.empty() || (RatioOf(figures, *report.objective) >= 1 && !needs_more_than_baseline)) {
    setting = {};
    figures = jobs.Settle(setting);
    for (Figure& figure : figures) {
      if (!needs_more_than_baseline) figure.cost = figure.baseline;
    }
  }
  return {{"plan", setting.plan},
          {"steps", setting.steps},
          {"fast_math", setting.fast_math},
          {"figures", figures}};
}

// None if it no longer suits the member. A limit says nothing of that, so its failure is thrown.
std::vector<Figure> FiguresOf(const Setting& stored, MemberJobs& jobs) try {
  return jobs.Settle(stored);
} catch (const service::CompilerFailure& error) {
  if (error.failure().IsOverLimit()) throw;
  return {};
} catch (const base::InputError&) {
  return {};
}

// Empty unless the member has been edited since a search wrote its plan. The search then starts
// from that, so an entry changes only where that pays.
std::optional<plan::Plan> StartAfterEdit(const Member& member, const Config& config,
                                         MemberJobs& jobs) try {
  const std::optional<CompileSettings> entry = config.TunedFor(member.source, member.subject());
  if (!entry->plan || entry->tuned_on.value_or("").empty() || entry->tuned_on == member.tuned_on)
    return std::nullopt;
  return env::Resolved(entry->plan->plan, *jobs.problem().service());
} catch (const base::InputError&) {
  return std::nullopt;
}

// With a cluster, only so many threads at a time have a service here.
OwnBest TuneOne(const Member& member, const Config& config, search::TuneOptions tune,
                base::AnswerStore& store, search::Cluster* cluster) {
  const env::Objective& objective = env::FindObjective(tune.job.objective);
  const std::optional<Setting> stored =
      member.source.empty() ? std::nullopt : StoredSetting(config, member, objective.goal);
  tune.job.program = member.variants.front().program;
  tune.job.flags = member.variants.front().flags;
  std::optional<MemberJobs> jobs;
  const auto with_jobs = [&](const std::function<void()>& work) {
    search::Cluster::Here(cluster, tune.job.service.heartbeat, [&] {
      if (!jobs)
        jobs.emplace(member, tune.job, std::make_shared<service::Service>(tune.job.service));
      work();
      if (cluster != nullptr) jobs.reset();
    });
  };
  std::string digest;
  with_jobs([&] {
    digest = jobs->Digest();
    if (stored) tune.start = StartAfterEdit(member, config, *jobs);
  });
  OwnBest own{.is_reused = true};
  const nlohmann::json found = store.Remember(digest, [&] {
    own.is_reused = false;
    const search::Report report = search::RunTuneTask({tune}, cluster).report;
    nlohmann::json answer;
    with_jobs([&] { answer = Settled(report, *jobs); });
    return answer;
  });
  own.setting = {found.at("plan").get<plan::Plan>(), found.at("steps").get<RecordedSteps>(),
                 found.at("fast_math")};
  own.figures = found.at("figures");
  if (stored) {
    own.stored_figures = own.figures;
    if (!stored->IsSameAs(own.setting))
      with_jobs([&] { own.stored_figures = FiguresOf(*stored, *jobs); });
    own.drops_stored = own.stored_figures.empty();
    if (!own.drops_stored) own.stored = stored;
  }
  if (own.stored && RatioOf(own.stored_figures, objective) <= RatioOf(own.figures, objective)) {
    own.setting = *stored;
    own.figures = own.stored_figures;
  }
  if (member.kind == Member::Kind::kLink) with_jobs([&] { own.link = jobs->Compare(own.setting); });
  return own;
}

// Those to search. The largest come first, so that no core is left with a long one at the end.
std::vector<size_t> ByFileSize(std::span<const Member> members) {
  std::vector<size_t> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](size_t i) { return members[i].kind == Member::Kind::kLinkInput; });
  std::ranges::stable_sort(order, std::greater(), [&](size_t place) {
    std::error_code absent;
    return fs::file_size(members[place].source, absent);
  });
  return order;
}

}  // namespace

std::vector<OwnBest> TuneEach(std::span<const Member> members, const ProjectOptions& options,
                              const Config& config, const fs::path& work) {
  base::AnswerStore store = OpenProjectStore(work, search::ConditionsOfSearch(options.tune));
  const std::vector<size_t> order = ByFileSize(members);
  std::vector<OwnBest> results(members.size());
  std::atomic<size_t> done = 0;
  const auto beat = [&] {
    options.heartbeat();
    options.on_progress(static_cast<double>(done) / static_cast<double>(order.size()),
                        std::format("tuned {} of {}", done.load(), order.size()));
  };
  const auto cluster = options.cluster ? std::make_unique<search::Cluster>(
                                             *options.cluster, options.tune.jobs, options.heartbeat)
                                       : nullptr;
  base::InParallel(order.size(), cluster ? cluster->threads() : options.tune.jobs, beat,
                   [&](size_t turn, const base::Heartbeat& heartbeat) {
                     const Member& member = members[order[turn]];
                     OwnBest& result = results[order[turn]];
                     search::TuneOptions tune = options.tune;
                     tune.job.service.heartbeat = heartbeat;
                     tune.jobs = std::max(1, tune.jobs / static_cast<int>(order.size()));
                     try {
                       result = TuneOne(member, config, tune, store, cluster.get());
                     } catch (const base::InputError& error) {
                       result.problem = base::FirstError(error.what());
                     } catch (const service::CompilerFailure& error) {
                       result.problem = error.failure().Summary();
                     }
                     ++done;
                   });
  return results;
}

}  // namespace passgym::driver
