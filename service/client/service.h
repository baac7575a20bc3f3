// The client's handle on a passgym-service. It starts the process on demand, starts it again after
// a crash or in a forked client, and remembers what sessions have learned. Threads may share it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/lru_cache.h"
#include "base/per_process.h"
#include "base/timing_lock.h"
#include "service/api/bytes_by_kind.h"
#include "service/api/failure.h"
#include "service/api/linked_functions.h"
#include "service/api/listing.h"
#include "service/api/state.h"
#include "service/client/service_options.h"

namespace passgym::service {

class Connection;

namespace proto {
class Request;
class Response;
}  // namespace proto

class Service {
 public:
  // Starts nothing. Throws InputError for a limit out of range or a missing plugin.
  explicit Service(ServiceOptions options = {});
  ~Service();

  // Another process, with the same options but for these two. What either learns, both know.
  std::shared_ptr<Service> Sibling(base::Heartbeat heartbeat, Company company = {});

  // A user's pass list as a step that can be joined to others. Throws InputError for unknown ones.
  std::string CheckPasses(const std::string& passes);

  // Of an object file or a linked file.
  BytesByKind CountBytes(const std::string& object);
  int64_t ObjectSize(const std::string& object) { return CountBytes(object).Size(); }

  LinkedFunctions FunctionsOfLinkedFile(const std::string& file);

  // The figures come from the first of `cpus` that is a model of the object's architecture, or from
  // a default. Throws InputError, or CompilerFailure if LLVM fails on the file as a whole.
  ObjectListing ListObject(const std::string& object, const std::vector<std::string>& cpus);

  std::string LlvmVersion();
  const ServiceOptions& options() const { return options_; }

  // For tests and diagnostics.
  struct Statistics {
    pid_t pid = 0;  // 0 if no process is running.
    int64_t starts = 0;
    int64_t round_trips = 0;
    size_t remembered_bytes = 0;
  };
  Statistics statistics();

 private:
  friend class KernelRunner;
  friend class Loader;
  friend class Session;

  struct Needs {
    base::TimingLock::Use use = base::TimingLock::kWork;
    // The LLVM options that the request works under. Absent if it runs no pass and no back end.
    std::optional<std::vector<std::string>> options;
  };

  // Runs `work`, which makes one round trip, with the process to itself. If the process is lost it
  // may run `work` again on a new one, and in the end throws CompilerFailure.
  void WithConnection(const std::function<void(Connection&)>& work, const Needs& needs);

  // For a request that belongs to no session.
  proto::Response Call(proto::Request& request,
                       std::optional<std::vector<std::string>> options = {});

  // Closes the session or bench along with the next request. Never waits for one that is under way.
  void Release(uint64_t session);

  // A transition, a view or a measurement of a state, or the failure to get it.
  using Fact =
      std::variant<State, std::string, double, Measurement, std::shared_ptr<const Failure>>;
  std::optional<Fact> Recall(const base::Digest& key);
  void Remember(const base::Digest& key, Fact fact);

  void Connect();

  struct Link {
    std::mutex mutex;
    std::unique_ptr<Connection> connection;
    std::vector<std::string> lasting_options;  // The only ones that the process has seen.
    Statistics statistics;
  };

  // The locks of these two are never held during a wait.
  struct Memory {
    base::LruCache<Fact> facts;
    base::Digest plugins;  // Of their files, when a process last started.
    std::mutex mutex;
  };

  struct Released {
    std::vector<uint64_t> ids;
    std::mutex mutex;
  };

  Memory& memory() { return *memory_->operator->(); }

  ServiceOptions options_;
  base::PerProcess<Link> link_;
  base::PerProcess<Released> released_{[] { return Released(); }};
  std::shared_ptr<base::PerProcess<Memory>> memory_;
};

}  // namespace passgym::service
