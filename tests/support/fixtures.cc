#include "tests/support/fixtures.h"

#include <cstdlib>
#include <cstring>
#include <format>
#include <sstream>

#include "base/text.h"
#include "datasets/dataset.h"
#include "datasets/kernels/kernel.h"
#include "env/actions.h"
#include "service/client/installation.h"
#include "service/client/loader.h"

namespace passgym::test {

std::vector<Sample> Samples() {
  std::vector<Sample> samples = {
      {"c", DataFile("inventory.c")},
      {"c_debug", DataFile("inventory.c"), {"-g", "-fPIC", "-ffunction-sections"}},
      {"cxx", DataFile("shapes.cpp")},
      {"cxx_debug", DataFile("shapes.cpp"), {"-g", "-std=c++20", "-fno-pic"}},
      {"aarch64", DataFile("clamp.c"), {"--target=aarch64-linux-gnu"}},
      {"thumb", DataFile("clamp.c"), {"--target=thumbv7m-none-eabi"}},
      {"wasm", DataFile("clamp.c"), {"--target=wasm32"}},
      {"clang14", DataFile("from-clang-14.ll")},
      {"rustc", DataFile("from-rustc.ll")},
      {"bare_ir", DataFile("features.ll"), {"-march=haswell"}},
  };
  for (const KernelFamily& family : KernelFamilies()) {
    samples.push_back(
        {std::string(family.name), std::format("dataset://kernels-v0/{}/1", family.name)});
  }
  return samples;
}

int Rounds() {
  const char* rounds = std::getenv("PASSGYM_TEST_ROUNDS");
  return rounds != nullptr ? std::stoi(rounds) : 3;
}

Session Open(const std::string& name, const std::vector<std::string>& flags,
             const ServiceOptions& options) {
  const auto service = std::make_shared<Service>(options);
  return {service, Loader(service).Load(FindProgram(name, flags))};
}

Session Restart(const Session& session) { return {session.service(), session.unit()}; }

Session OpenForSpeed(const std::string& name, const std::vector<std::string>& flags,
                     const ServiceOptions& options) {
  const auto service = std::make_shared<Service>(options);
  return {service, Loader(service, plan::Goal::kSpeed).Load(FindProgram(name, flags))};
}

Problem ProblemOf(const Session& session, const Liberties& liberties) {
  return {FindObjective(session.unit()->goal == plan::Goal::kSize ? "size" : "runtime"),
          session.service(), session.unit(), liberties};
}

std::vector<std::string> StepsOf(const std::vector<plan::Action>& actions, const Session& session) {
  Problem problem = ProblemOf(session);
  std::vector<std::string> steps;
  steps.reserve(actions.size());
  for (const plan::Action& action : actions) steps.push_back(problem.StepFor(action));
  return steps;
}

std::vector<std::string> RandomSteps(const Session& session, Rng& rng, int count) {
  const std::vector<std::string> all = StepsOf(
      MakeActions(ReadActions("default"), *session.service(), session.unit()->goal), session);
  std::vector<std::string> steps(count);
  for (std::string& step : steps) step = rng.Pick(all);
  return steps;
}

ServiceOptions WithFaultyPlugin() { return {.plugins = {InstalledFile("lib/faulty-plugin.so")}}; }

void Signal(const Session& session, int signal) {
  const pid_t pid = session.service()->statistics().pid;
  if (pid > 0) kill(pid, signal);
}

RunResult RunShell(const std::string& command) {
  return RunProcess({"/bin/bash", "-o", "pipefail", "-c", command});
}

int64_t StockSize(const std::string& object) {
  std::istringstream row(Split(MustRun({Tool("llvm-size"), "-"}, object), '\n').at(1));
  int64_t text = 0;
  int64_t data = 0;
  row >> text >> data;
  return text + data;
}

std::vector<int64_t> ReadCounts(Session& session, View view) {
  const std::string& bytes = session.Read(view);
  std::vector<int64_t> counts(bytes.size() / sizeof(int64_t));
  std::memcpy(counts.data(), bytes.data(), bytes.size());
  return counts;
}

}  // namespace passgym::test
