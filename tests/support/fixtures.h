// Programs and random pipelines for the property tests.
#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "base/rng.h"
#include "env/problem.h"
#include "service/client/session.h"
#include "tests/support/tools.h"

namespace passgym::test {

struct Sample {
  std::string label;
  std::string name;
  std::vector<std::string> flags;

  friend void PrintTo(const Sample& sample, std::ostream* out) { *out << sample.label; }
};

// Kernels of every family, C, C++, debug info, other targets, and IR of several origins.
std::vector<Sample> Samples();

// How many random pipelines a property test tries per sample. PASSGYM_TEST_ROUNDS raises it.
int Rounds();

Session Open(const std::string& name, const std::vector<std::string>& flags = {},
             const ServiceOptions& options = {});

// With `clang -O3` as the baseline.
Session OpenForSpeed(const std::string& name, const std::vector<std::string>& flags = {},
                     const ServiceOptions& options = {});

// Under the size or the runtime objective, as the session was opened.
Problem ProblemOf(const Session& session, const Liberties& liberties = {});

std::vector<std::string> StepsOf(const std::vector<plan::Action>& actions, const Session& session);

// A new session at the start of the same program, on the same service.
Session Restart(const Session& session);

// From the default actions.
std::vector<std::string> RandomSteps(const Session& session, Rng& rng, int count);

// Options that load faulty_plugin.cc.
ServiceOptions WithFaultyPlugin();

// Sends the signal to the service, if one is running.
void Signal(const Session& session, int signal);

// With pipefail.
RunResult RunShell(const std::string& command);

// Text plus data, from stock llvm-size.
int64_t StockSize(const std::string& object);

std::vector<int64_t> ReadCounts(Session& session, View view);

// Matches a function that throws an InputError whose message has all of these.
template <typename... Parts>
auto Refuses(const Parts&... parts) {
  return testing::ThrowsMessage<InputError>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace passgym::test
