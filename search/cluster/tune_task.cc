#include "search/cluster/tune_task.h"

#include <cmath>

#include "base/cores.h"
#include "models/policy_file.h"
#include "search/cluster/parcel.h"
#include "search/follow_policy.h"

namespace passgym::env {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ActionEntry, passes, name, origin)
}  // namespace passgym::env

namespace passgym::search {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CurvePoint, evaluations, seconds, cost)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, baseline, cost, plan, passes, actions, evaluations,
                                   checked, notes, trace)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tuned, report, curve, seconds, cpu)

namespace {

double RoundedSeconds(base::Clock::time_point since) {
  return std::round(base::Seconds(base::Clock::now() - since).count() * 1e4) / 1e4;
}

Tuned TuneHere(TuneOptions options) {
  Tuned tuned{.cpu = base::CpuName()};
  std::optional<base::Clock::time_point> searching_since;
  // Tune asks this only while it searches.
  options.interrupted = [&] {
    if (!searching_since) searching_since = base::Clock::now();
    if (options.job.service.heartbeat) options.job.service.heartbeat();
    return false;
  };
  options.on_progress = [&, &curve = tuned.curve](const SearchProgress& progress) {
    if (curve.empty()) curve.push_back({.cost = progress.baseline});
    if (progress.best >= curve.back().cost) return;
    curve.push_back({progress.evaluations, searching_since ? RoundedSeconds(*searching_since) : 0,
                     progress.best});
  };
  const base::Clock::time_point start = base::Clock::now();
  tuned.report = Tune(options);
  tuned.seconds = RoundedSeconds(start);
  return tuned;
}

nlohmann::json OrderFor(const TuneTask& task, const service::Unit& unit) {
  const TuneOptions& options = task.options;
  nlohmann::json order = {{"job", PackJob(options.job, unit)},
                          {"strategy", options.strategy},
                          {"seed", options.seed},
                          {"actions", options.actions},
                          {"keeps_trace", options.keeps_trace},
                          {"is_part", options.is_part}};
  if (options.start) order["start"] = *options.start;
  if (options.budget) order["budget"] = *options.budget;
  if (options.time) order["time"] = options.time->count();
  if (options.policy) order["policy"] = models::PolicyFileOf(*options.policy);
  if (task.strategy_policy) order["strategy_policy"] = models::PolicyFileOf(*task.strategy_policy);
  return order;
}

}  // namespace

void SendPartsTo(Cluster& cluster, TuneOptions& options) {
  options.part_threads = cluster.threads();
  options.tune_part = [&cluster](const TuneOptions& part) {
    const service::Unit unit = service::Unit::Parse(part.job.stored_unit);
    const ClusterTask task{
        .kind = "tune", .order = OrderFor({part}, unit), .reads_the_clock = part.time.has_value()};
    return cluster.Run(task, part.job.service.heartbeat).get<Tuned>().report;
  };
}

Tuned RunTuneTask(const TuneTask& task, Cluster* cluster) {
  const JobOptions& job = task.options.job;
  if (cluster == nullptr) return TuneHere(task.options);
  std::shared_ptr<const service::Unit> unit = task.unit;
  if (!unit)
    Cluster::Here(cluster, job.service.heartbeat, [&] { unit = Job(job).problem().unit(); });
  Tuned tuned;
  if (!CanTravel(*unit) ||
      (task.options.own_strategy && !task.strategy_policy && task.strategy_pickle.empty())) {
    TuneOptions options = task.options;
    SendPartsTo(*cluster, options);
    Cluster::Here(cluster, job.service.heartbeat, [&] { tuned = TuneHere(options); });
    return tuned;
  }
  const env::Objective& objective = env::FindObjective(job.objective);
  tuned = cluster
              ->Run({"tune", OrderFor(task, *unit), objective.IsTimed(),
                     objective.IsTimed() || task.options.time, task.strategy_pickle},
                    job.service.heartbeat)
              .get<Tuned>();
  tuned.report.objective = &objective;
  // They name files of this machine.
  tuned.report.opt_args =
      service::OptArgs(*unit, {{tuned.report.passes}}, service::Service(job.service).options());
  tuned.report.codegen_args = service::CodegenArgs(*unit, {{tuned.report.passes}});
  tuned.has_travelled = true;
  return tuned;
}

nlohmann::json AnswerTuneTask(const nlohmann::json& order, std::shared_ptr<Strategy> own_strategy,
                              const base::Heartbeat& heartbeat) {
  const auto policy = [&](const char* key) {
    return order.contains(key)
               ? std::make_shared<const models::Policy>(models::ParsePolicyFile(order[key]))
               : nullptr;
  };
  const UnpackedJob job(order.at("job"), heartbeat);
  TuneOptions options{.job = job.options(),
                      .strategy = order.at("strategy"),
                      .own_strategy = std::move(own_strategy),
                      .policy = policy("policy"),
                      .seed = order.at("seed"),
                      .actions = order.at("actions"),
                      .keeps_trace = order.at("keeps_trace"),
                      .is_part = order.at("is_part")};
  if (order.contains("start")) options.start = order["start"].get<plan::Plan>();
  if (order.contains("budget")) options.budget = order["budget"].get<int>();
  if (order.contains("time")) options.time = base::Seconds(order["time"].get<double>());
  if (const auto followed = policy("strategy_policy"))
    options.own_strategy = std::make_shared<PolicyStrategy>(followed);
  return TuneHere(options);
}

}  // namespace passgym::search
