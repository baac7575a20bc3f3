// The kernel benches that the service holds, and the requests for them.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "service/proto/wire.h"
#include "service/runner/kernel_bench.h"

namespace passgym::service {

class Benches {
 public:
  void Open(uint64_t id, const proto::OpenBench& request, proto::Ran& reply);
  void Run(uint64_t id, const proto::Run& request, proto::Ran& reply) const;
  void Close(uint64_t id) { benches_.erase(id); }

 private:
  std::unordered_map<uint64_t, KernelBench> benches_;
};

}  // namespace passgym::service
