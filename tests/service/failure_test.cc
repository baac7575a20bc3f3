// Nothing that a module or a pass does takes the caller down.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include <gtest/gtest.h>

#include "base/text.h"
#include "tests/support/fixtures.h"

namespace passgym::test {
namespace {

using Kind = Failure::Kind;
using testing::HasSubstr;

Failure FailureOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const CompilerFailure& error) {
    return error.failure();
  }
  throw std::logic_error("nothing failed");
}

struct Fault {
  const char* step;
  Kind kind;
  const char* message;

  friend void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.step + 5; }
};

class FaultTest : public testing::TestWithParam<Fault> {};

TEST_P(FaultTest, IsPinnedOnItsStepAndSparesEverySession) {
  const Fault& fault = GetParam();
  ServiceOptions options = WithFaultyPlugin();
  options.cache_mb = 16;
  options.memory_mb = 1024;
  if (fault.kind == Kind::kTimeout) options.timeout = Seconds(2);
  const Session start = Open(DataFile("clamp.c"), {}, options);
  const Session untroubled = Open(DataFile("clamp.c"));
  Rng rng(Digest::Of(fault.step).low);
  const std::vector<std::string> before = RandomSteps(start, rng, rng.Between(1, 10));
  const std::vector<std::string> after = RandomSteps(start, rng, 10);
  Session expected = Restart(untroubled);
  expected.Apply(before);
  expected.Apply(after);

  Session victim = Restart(start);
  Session bystander = Restart(start);
  bystander.Apply(before);
  std::vector<std::string> steps = before;
  steps.insert(steps.end(), {"function(sroa)", fault.step, "globaldce"});
  const Failure failure = FailureOf([&] { victim.Apply(steps); });
  EXPECT_EQ(failure.kind, fault.kind);
  EXPECT_EQ(failure.step, fault.step);
  EXPECT_THAT(failure.message, HasSubstr(fault.message));
  EXPECT_THAT(failure.reproducer, HasSubstr(fault.step));

  EXPECT_EQ(victim.history().size(), before.size() + 1);
  EXPECT_GT(victim.Measure().size, 0);
  bystander.Apply(after);
  EXPECT_EQ(bystander.Read(View::kIr), expected.Read(View::kIr));
}

INSTANTIATE_TEST_SUITE_P(, FaultTest,
                         testing::Values(Fault{"test-crash", Kind::kCrash, "Aborted"},
                                         Fault{"test-exit", Kind::kCrash, "exit status 0"},
                                         Fault{"test-fatal", Kind::kFatalError, "out of ideas"},
                                         Fault{"test-error", Kind::kFatalError, "cannot go on"},
                                         Fault{"test-hang", Kind::kTimeout, "2 seconds"},
                                         Fault{"test-hog", Kind::kMemoryLimit, "1024 MB"},
                                         Fault{"test-grow", Kind::kGrowthLimit,
                                               "over the limit of 10000"},
                                         Fault{"test-break", Kind::kInvalidIr, "Terminator"}),
                         testing::PrintToStringParamName());

TEST(Failure, OfRealPassesComesWithAReproducerThatFailsToo) {
  Session crashing = Open(DataFile("clamp.c"));
  const Failure crash = FailureOf([&] { crashing.Apply("function(trigger-crash-function)"); });
  EXPECT_EQ(crash.kind, Kind::kCrash);
  EXPECT_THAT(RunShell(crash.reproducer).err, HasSubstr("Running pass \"trigger-crash-function"));

  Session dying = Open(DataFile("faults/fatal-instcombine-fixpoint.ll"));
  const Failure fatal = FailureOf([&] { dying.Apply("function(sroa,instcombine)"); });
  EXPECT_EQ(fatal.kind, Kind::kFatalError);
  EXPECT_THAT(RunShell(fatal.reproducer).err, HasSubstr(fatal.message));
}

// The pass takes a switch for a callbr and reads past it, so whether it fails depends on the heap.
TEST(Failure, OfAPassWithUndefinedBehaviourLeavesTheSessionUsable) {
  Session session = Open(DataFile("faults/crash-unify-loop-exits.ll"));
  try {
    session.Apply("function(unify-loop-exits)");
  } catch (const CompilerFailure& error) {
    EXPECT_EQ(error.failure().step, "function(unify-loop-exits)");
    EXPECT_THAT(session.history(), testing::IsEmpty());
  }
  session.Apply("function(sroa)");
  EXPECT_THAT(session.Read(View::kIr), testing::Not(HasSubstr("alloca")));
}

TEST(Failure, OfTheBackEndComesWithAReproducerThatFailsToo) {
  Session session = Open(DataFile("clamp.c"), {}, WithFaultyPlugin());
  session.Apply("test-bad-assembly");
  const Failure failure = FailureOf([&] { session.Measure(); });
  EXPECT_THAT(failure.message, HasSubstr("nonsense"));
  const TempDir scratch;
  EXPECT_THAT(RunShell(ShellCommand({"cd", scratch / ""}) + ";" + failure.reproducer).err,
              HasSubstr("invalid instruction"));
  EXPECT_THAT(FailureOf([&] { session.Export(Format::kObject); }).message, HasSubstr("nonsense"));
}

TEST(Failure, AStoppedServiceRunsIntoTheDeadline) {
  Session session = Open(DataFile("clamp.c"), {}, {.timeout = Seconds(2)});
  Signal(session, SIGSTOP);
  EXPECT_EQ(FailureOf([&] { session.Apply("function(sroa)"); }).kind, Kind::kTimeout);
  session.Apply("function(sroa)");
  EXPECT_TRUE(session.history().back().changed);
}

TEST(Lifetime, TheServiceStartsOnDemandAndEndsWithItsOwner) {
  auto service = std::make_unique<Service>();
  EXPECT_EQ(service->statistics().starts, 0);
  EXPECT_THAT(service->LlvmVersion(), testing::StartsWith("22."));
  const pid_t pid = service->statistics().pid;
  ASSERT_EQ(kill(pid, 0), 0);
  service.reset();
  EXPECT_EQ(kill(pid, 0), -1);
}

TEST(Lifetime, TheServiceOutlivesTheThreadThatStartedIt) {
  Service service;
  std::thread([&] { service.LlvmVersion(); }).join();
  EXPECT_EQ(service.CheckPasses("sroa"), "function(sroa)");
  EXPECT_EQ(service.statistics().starts, 1);
}

TEST(Lifetime, AForkedClientGetsItsOwnService) {
  Session session = Open(DataFile("clamp.c"));
  session.Apply("function(sroa)");
  const pid_t parents = session.service()->statistics().pid;
  const pid_t child = fork();
  if (child == 0) {
    session.Apply("cgscc(inline)");
    _exit(session.history().back().changed && session.service()->statistics().pid != parents ? 0
                                                                                             : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  session.Apply("function(simplifycfg)");
  EXPECT_EQ(session.service()->statistics().starts, 1);
}

}  // namespace
}  // namespace passgym::test
