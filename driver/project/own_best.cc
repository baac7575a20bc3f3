#include "driver/project/own_best.h"

#include <atomic>
#include <format>
#include <numeric>

#include "base/cores.h"
#include "base/parallel.h"
#include "base/text.h"
#include "driver/project/appraiser.h"
#include "driver/project/tuned_entries.h"
#include "driver/project/workplace.h"
#include "models/policy_message.h"
#include "search/cluster/tune_task.h"
#include "service/client/clang.h"
#include "service/client/installation.h"

namespace passgym {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Figure, part, baseline, cost)

namespace {

namespace fs = std::filesystem;

nlohmann::json Conditions(const TuneOptions& options) {
  const JobOptions& job = options.job;
  const ServiceOptions& service = job.service;
  return {Version(),
          Clang::Find().version(),
          FindObjective(job.objective).name,
          FindObjective(job.objective).IsTimed() ? CpuName() : "",
          options.budget.value_or(-1),
          options.time.value_or(Seconds()).count(),
          options.seed,
          options.policy ? Digest::Of(EncodePolicy(*options.policy)).Hex() : "",
          job.liberties.specialize,
          job.liberties.fast_math,
          job.liberties.tolerance.value_or(-1),
          service.timeout.count(),
          service.memory_mb,
          service.max_growth};
}

nlohmann::json Settled(const Report& report, Appraiser& appraiser) {
  // Where the baseline lacks something that the member's own level has, even a loss is a result.
  const bool needs_more_than_baseline = appraiser.problem().contract().Fallback().has_value();
  Choice choice;
  std::vector<Figure> figures;
  try {
    if (report.cost < report.baseline || needs_more_than_baseline) {
      choice = appraiser.SpelledOut({.passes = report.passes});
      figures = appraiser.Settle(choice);
    }
  } catch (const CompilerFailure&) {
    figures.clear();  // It does not suit another variant.
  }
  if (figures.empty() || (RatioOf(figures, *report.objective) >= 1 && !needs_more_than_baseline)) {
    choice = {};
    figures = appraiser.Settle(choice);
    for (Figure& figure : figures) {
      if (!needs_more_than_baseline) figure.cost = figure.baseline;
    }
  }
  return {{"passes", choice.passes}, {"actions", report.actions}, {"figures", figures}};
}

// Empty if it no longer suits the member. A limit says nothing of that, so its failure is thrown.
nlohmann::json Priced(const Choice& stored, Appraiser& appraiser) try {
  const Choice choice = appraiser.SpelledOut(stored);
  return {{"passes", choice.passes}, {"figures", appraiser.Settle(choice)}};
} catch (const CompilerFailure& error) {
  if (error.failure().IsOverLimit()) throw;
  return {};
} catch (const InputError&) {
  return {};
}

// With a cluster, only so many threads at a time have a service here.
OwnBest TuneOne(const Member& member, std::optional<Choice> stored, TuneOptions tune,
                AnswerStore& store, Cluster* cluster) {
  tune.job.program = member.variants.front().program;
  tune.job.flags = member.variants.front().flags;
  std::optional<Appraiser> appraiser;
  const auto with_appraiser = [&](const std::function<void()>& work) {
    Cluster::Here(cluster, tune.job.service.heartbeat, [&] {
      if (!appraiser)
        appraiser.emplace(member, tune.job, std::make_shared<Service>(tune.job.service));
      work();
      if (cluster != nullptr) appraiser.reset();
    });
  };
  std::string digest;
  with_appraiser([&] { digest = appraiser->Digest(); });
  OwnBest own{.is_reused = true};
  const nlohmann::json found = store.Remember(digest, [&] {
    own.is_reused = false;
    const Report report = RunTuneTask({tune}, cluster).report;
    nlohmann::json answer;
    with_appraiser([&] { answer = Settled(report, *appraiser); });
    return answer;
  });
  own.choice.passes = found.at("passes");
  own.choice.is_verbatim = !own.choice.passes.empty();
  own.actions = found.at("actions");
  own.figures = found.at("figures");
  if (!stored) return own;

  nlohmann::json priced = found;
  if (!stored->IsSameAs(own.choice)) with_appraiser([&] { priced = Priced(*stored, *appraiser); });
  own.drops_stored = priced.is_null();
  if (own.drops_stored) return own;
  stored->passes = priced.at("passes");
  stored->is_verbatim = !stored->passes.empty();
  own.stored = stored;
  own.stored_figures = priced.at("figures");
  const Objective& objective = FindObjective(tune.job.objective);
  if (RatioOf(own.stored_figures, objective) <= RatioOf(own.figures, objective)) {
    own.choice = *stored;
    own.figures = own.stored_figures;
  }
  return own;
}

// The largest first, so that no core is left with a long one at the end.
std::vector<size_t> ByFileSize(std::span<const Member> members) {
  std::vector<size_t> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t place) {
    std::error_code absent;
    return fs::file_size(members[place].source, absent);
  });
  return order;
}

}  // namespace

std::vector<OwnBest> TuneEach(std::span<const Member> members, const ProjectOptions& options,
                              const Config& config, const fs::path& work) {
  AnswerStore store = OpenProjectStore(work, Conditions(options.tune));
  const std::vector<size_t> order = ByFileSize(members);
  std::vector<OwnBest> results(members.size());
  std::atomic<size_t> done = 0;
  const auto beat = [&] {
    options.heartbeat();
    options.on_progress(static_cast<double>(done) / static_cast<double>(members.size()),
                        std::format("tuned {} of {}", done.load(), members.size()));
  };
  const auto cluster = options.cluster ? std::make_unique<Cluster>(
                                             *options.cluster, options.tune.jobs, options.heartbeat)
                                       : nullptr;
  InParallel(members.size(), cluster ? cluster->threads() : options.tune.jobs, beat,
             [&](size_t turn, const Heartbeat& heartbeat) {
               const Member& member = members[order[turn]];
               OwnBest& result = results[order[turn]];
               TuneOptions tune = options.tune;
               tune.job.service.heartbeat = heartbeat;
               tune.jobs = std::max(1, tune.jobs / static_cast<int>(members.size()));
               try {
                 const std::optional<Choice> stored =
                     member.source.empty()
                         ? std::nullopt
                         : StoredChoice(config, member.source, options.objective().goal);
                 result = TuneOne(member, stored, tune, store, cluster.get());
               } catch (const InputError& error) {
                 result.problem = FirstError(error.what());
               } catch (const CompilerFailure& error) {
                 result.problem = error.failure().Summary();
               }
               ++done;
             });
  return results;
}

}  // namespace passgym
