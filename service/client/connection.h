// One service process, with a deadline and a memory limit on every wait for it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "service/api/failure.h"
#include "service/client/service_options.h"
#include "service/proto/wire.h"

namespace passgym::service {

// The process is gone or must go, and its sessions with it.
class ServiceLost : public CompilerFailure {
 public:
  ServiceLost(Failure failure, int tries) : CompilerFailure(std::move(failure)), tries(tries) {}

  // How often in all to try a request that ends this way before blaming the request.
  int tries;
};

// While it lasts, the processes that this thread sends requests to run on one core. Left to itself,
// the kernel often wakes two of them on the same core while another is idle.
class ServicesOnCore {
 public:
  explicit ServicesOnCore(std::optional<int> core);
  ServicesOnCore(const ServicesOnCore&) = delete;
  ServicesOnCore& operator=(const ServicesOnCore&) = delete;
  ~ServicesOnCore();

 private:
  std::optional<int> previous_;
};

class Connection {
 public:
  // Throws ToolchainError, or InputError for a plugin that does not load.
  explicit Connection(const ServiceOptions& options);

  // Also closes the sessions that were released.
  void Send(proto::Request& request);

  // Waits for one frame, for as long as `steps` steps may take, or `at_most`. Throws InputError for
  // a refusal, CompilerFailure for a failure, and ServiceLost.
  proto::Response Receive(size_t steps = 1, base::Seconds at_most = base::Seconds::max());

  // Session ids are unique within the client, so a session knows when its service has changed.
  static uint64_t NewSessionId();
  void Hold(uint64_t session) { held_.insert(session); }
  bool Holds(uint64_t session) const { return held_.contains(session); }
  void Release(uint64_t session);

  const base::Child& process() const { return *process_; }
  const std::string& llvm_version() const { return llvm_version_; }

 private:
  void Configure();
  void Wait(short events);
  [[noreturn]] void ThrowEnded();

  const ServiceOptions& options_;
  base::Seconds patience_{};
  std::optional<Channel> channel_;
  std::optional<base::Child> process_;
  std::optional<int> core_;  // That the process is kept to.
  std::string llvm_version_;
  std::unordered_set<uint64_t> held_;
  std::vector<uint64_t> released_;
};

}  // namespace passgym::service
