// A search that keeps its curve, here or on a cluster.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "search/cluster/cluster.h"
#include "search/tune.h"

namespace passgym::search {

struct CurvePoint {
  int evaluations = 0;
  double seconds = 0;  // Since the search began.
  double cost = 0;
};

struct TuneTask {
  // With no output file. Of the callbacks, only the service's heartbeat is called.
  TuneOptions options;
  // What a node makes `options.own_strategy` from. With neither, one that is given runs here.
  std::shared_ptr<const models::Policy> strategy_policy;
  std::string strategy_pickle;
  std::shared_ptr<const service::Unit> unit;  // The program for a cluster, if it is loaded already.
};

struct Tuned {
  // From a cluster it has the costs, the pipeline and its arguments, and the notes.
  Report report;
  std::vector<CurvePoint> curve;  // The baseline, and then each new best.
  double seconds = 0;             // With loading and the final replay.
  std::string cpu;
  bool has_travelled = false;
};

// Has the cluster search the parts of a large program. It must outlive the search.
void SendPartsTo(Cluster& cluster, TuneOptions& options);

// Without a cluster, here.
Tuned RunTuneTask(const TuneTask& task, Cluster* cluster);

// The node's side. `own_strategy` is what it made of the pickle.
nlohmann::json AnswerTuneTask(const nlohmann::json& order, std::shared_ptr<Strategy> own_strategy,
                              const base::Heartbeat& heartbeat);

}  // namespace passgym::search
