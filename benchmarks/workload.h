// Random episodes on one program, to play through passgym and through bare LLVM.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "benchmarks/speed.h"
#include "env/environment.h"

namespace passgym::benchmarks {

using Episode = std::vector<int>;

struct Workload {
  env::EnvironmentOptions environment;
  std::string actions;
  std::string python;
  std::shared_ptr<const service::Unit> unit;
  std::vector<std::string> steps;  // Of each action.
  std::vector<Episode> episodes;
  std::string llvm;
};

Workload MakeWorkload(const SpeedOptions& options, const std::string& program, base::Rng& rng);

// Throws CompilerFailure.
void Play(env::Environment& environment, const Episode& episode);

struct Usage {
  double seconds = 0;     // For the steps of all the episodes.
  size_t peak_bytes = 0;  // Of the process that holds the module. It runs the baseline too.
};

Usage RunFloor(const Workload& workload);
Usage RunUncached(const Workload& workload);

}  // namespace passgym::benchmarks
