#include "service/server/benches.h"

#include "service/proto/calls.h"

namespace passgym::service {

void Benches::Open(uint64_t id, const proto::OpenBench& request, proto::Ran& reply) {
  KernelBench::Setup setup{.call = FromProto(request.call()),
                           .baseline = request.baseline(),
                           .sanitized = request.sanitized(),
                           .libraries = request.libraries(),
                           .may_overlap = request.may_overlap(),
                           .limits = {base::Seconds(request.timeout()), request.memory_mb()}};
  if (request.has_tolerance()) setup.tolerance = request.tolerance();
  try {
    reply.set_other_sizes(benches_.try_emplace(id, std::move(setup)).first->second.OtherSizes());
  } catch (const ChildFailure& error) {
    reply.set_objection(error.failure().message);
    reply.set_signal(error.signal);
  }
}

void Benches::Run(uint64_t id, const proto::Run& request, proto::Ran& reply) const {
  const KernelBench& bench = benches_.at(id);
  switch (request.purpose()) {
    case proto::Run::TIME:
      for (const Pair& pair : bench.Time(request.object(), static_cast<Effort>(request.effort()))) {
        reply.add_baseline_seconds(pair.baseline);
        reply.add_candidate_seconds(pair.candidate);
      }
      return;
    case proto::Run::PROFILE:
      return reply.set_profile(bench.Profile(request.object()));
    default:
      return bench.Check(request.object());
  }
}

}  // namespace passgym::service
