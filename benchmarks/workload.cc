#include "benchmarks/workload.h"

#include <sstream>

#include <nlohmann/json.hpp>

#include "benchmarks/measuring.h"
#include "datasets/dataset.h"
#include "service/client/installation.h"

namespace passgym {

using Json = nlohmann::ordered_json;

Workload MakeWorkload(const SpeedOptions& options, const std::string& program, Rng& rng) {
  Workload workload{.environment = {.objective = "instcount",
                                    .dataset = {program},
                                    .flags = options.flags,
                                    .actions = ReadActions(options.actions)},
                    .actions = options.actions};
  Environment environment(workload.environment);
  environment.Reset({}, FindProgram(program, options.flags));
  workload.unit = environment.session().unit();
  for (const Action& action : environment.actions()) {
    workload.steps.push_back(environment.problem().StepFor(action));
  }
  workload.llvm = environment.session().service()->LlvmVersion();
  workload.episodes.assign(options.episodes, Episode(workload.environment.horizon));
  for (Episode& episode : workload.episodes) {
    for (int& action : episode) action = static_cast<int>(rng.Below(workload.steps.size()));
  }
  return workload;
}

void Play(Environment& environment, const Episode& episode) {
  for (const int action : episode) {
    if (const auto failure = environment.Step({&action, 1}).failure)
      throw CompilerFailure(*failure);
  }
}

Usage RunFloor(const Workload& workload) {
  Json request = {
      {"bitcode", Json::binary({workload.unit->bitcode.begin(), workload.unit->bitcode.end()})},
      {"cc1_args", workload.unit->cc1_args},
      {"baseline", workload.unit->baseline},
      {"steps", workload.steps},
      {"episodes", workload.episodes}};
  std::string input;
  Json::to_cbor(request, input);
  Usage usage;
  std::istringstream(Output({InstalledFile("bin/passgym-floor")}, input)) >> usage.seconds >>
      usage.peak_bytes;
  return usage;
}

Usage RunUncached(const Workload& workload) {
  EnvironmentOptions options = workload.environment;
  options.service.cache_mb = 0;
  Environment environment(options);
  double seconds = 0;
  for (const Episode& episode : workload.episodes) {
    environment.Reset();
    environment.BaselineCost();
    const Clock::time_point start = Clock::now();
    Play(environment, episode);
    seconds += SecondsSince(start);
  }
  return {seconds, PeakResidentBytes(environment.session().service()->statistics().pid)};
}

}  // namespace passgym
