#include "service/client/kernel_runner.h"

#include <format>
#include <utility>

#include "base/text.h"
#include "service/client/connection.h"
#include "service/client/linker.h"
#include "service/client/session.h"
#include "service/proto/calls.h"

namespace passgym::service {
namespace {

// Each call has a deadline of its own in the service. This many of them stop a service that hangs.
constexpr size_t kDeadlinesPerRequest = 100;

// The traps go in first, so that no pass can exploit what they test. Inlining then shows the
// bounds check which array a helper works on.
constexpr const char* kSanitize =
    "function(passgym-sanitize),always-inline,function(lower-constant-intrinsics,sroa),"
    "cgscc(inline),function(sroa,bounds-checking<trap>)";

// Empty if the program cannot be compiled with so few passes.
std::string SanitizedObject(const Runner::Setup& setup) {
  try {
    Session session(setup.service, setup.unit);
    session.Apply(kSanitize);
    return session.Object();
  } catch (const CompilerFailure&) {
    return "";
  }
}

}  // namespace

KernelRunner::KernelRunner(Setup setup)
    : setup_(std::move(setup)),
      sanitized_(SanitizedObject(setup_)),
      libraries_(LinkLibraries(*setup_.unit, setup_.service->options())) {
  setup_.service->WithConnection([this](Connection& connection) { Open(connection); }, {});
}

KernelRunner::~KernelRunner() { setup_.service->Release(bench_); }

void KernelRunner::Open(Connection& connection) {
  if (connection.Holds(bench_)) return;
  const ServiceOptions& options = setup_.service->options();
  proto::Request request;
  request.set_bench(Connection::NewSessionId());
  proto::OpenBench& open = *request.mutable_open_bench();
  ToProto(*setup_.unit->program.kernel, open.mutable_call());
  open.set_baseline(setup_.baseline);
  open.set_sanitized(sanitized_);
  open.set_libraries(libraries_);
  open.set_may_overlap(!setup_.unit->has_restrict);
  if (setup_.tolerance) open.set_tolerance(*setup_.tolerance);
  open.set_timeout(options.timeout.count());
  open.set_memory_mb(options.memory_mb);
  connection.Send(request);
  const proto::Ran reply = connection.Receive(kDeadlinesPerRequest).ran();
  if (!reply.objection().empty()) RefuseBaseline(*setup_.unit, reply.objection(), reply.signal());
  other_sizes_ = reply.other_sizes();
  bench_ = request.bench();
  connection.Hold(bench_);
}

proto::Ran KernelRunner::Run(proto::Request& request, base::TimingLock::Use use) {
  proto::Ran reply;
  const auto work = [&](Connection& connection) {
    Open(connection);
    request.set_bench(bench_);
    connection.Send(request);
    reply = connection.Receive(kDeadlinesPerRequest).ran();
  };
  setup_.service->WithConnection(work, {use});
  return reply;
}

void KernelRunner::Check(const std::string& object) {
  proto::Request request;
  request.mutable_run()->set_object(object);
  Run(request, base::TimingLock::kWork);
}

Round KernelRunner::Time(const std::string& object, Effort effort) {
  proto::Request request;
  request.mutable_run()->set_object(object);
  request.mutable_run()->set_purpose(proto::Run::TIME);
  request.mutable_run()->set_effort(static_cast<int>(effort));
  const proto::Ran reply = Run(request, base::TimingLock::kTiming);
  Round round;
  for (int i = 0; i < reply.baseline_seconds_size(); ++i) {
    round.push_back({reply.baseline_seconds(i), reply.candidate_seconds(i)});
  }
  return round;
}

std::vector<std::string> KernelRunner::Profile(const std::string& object) {
  proto::Request request;
  request.mutable_run()->set_object(object);
  request.mutable_run()->set_purpose(proto::Run::PROFILE);
  return {Run(request, base::TimingLock::kWork).profile()};
}

std::vector<std::string> KernelRunner::CaseNames() const {
  const KernelCall& call = *setup_.unit->program.kernel;
  std::vector<std::string> names;
  names.reserve(call.cases.size());
  for (const Case& values : call.cases) names.push_back(call.Describe(values));
  return names;
}

std::string KernelRunner::Coverage() const {
  return std::format("its buffers and result in one thread, on several inputs, at {} and {}",
                     base::Count(setup_.unit->program.kernel->cases.size(), "case"),
                     base::Count(other_sizes_, "other size"));
}

}  // namespace passgym::service
