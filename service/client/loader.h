// Turns programs into units, and remembers each until a file that went into it changes.
// Threads may share a loader, and load at the same time.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "service/client/clang.h"
#include "service/client/service.h"
#include "service/client/session.h"
#include "service/client/unit.h"

namespace passgym::service {

// From the `passes` that clang prints for the unit's cc1_args.
void SetBaseline(const Clang& clang, std::string passes, Unit& unit);

class Loader {
 public:
  explicit Loader(std::shared_ptr<Service> service, plan::Goal goal = plan::Goal::kSize);

  // A loader that works with another service. What either loads, both remember.
  Loader Sibling(std::shared_ptr<Service> service) const;

  // Throws InputError, naming the program and the cause, or ToolchainError.
  std::shared_ptr<const Unit> Load(const Program& program);

  // From Unit::Serialize.
  std::shared_ptr<const Unit> Restore(std::string_view stored);

  // The session's module as a unit of its own, which does not run. Sessions on it do not depend on
  // what the service has cached.
  std::shared_ptr<const Unit> Freeze(Session& session);

  const std::shared_ptr<Service>& service() const { return service_; }

 private:
  struct Entry {
    std::shared_ptr<const Unit> unit;
    base::Digest stamp;  // Of its files.
  };

  struct Cache {
    base::LruCache<Entry> units;
    std::mutex mutex;  // Never held during a load.
  };

  Cache& cache() { return *cache_->operator->(); }
  std::shared_ptr<const Unit> Recall(const base::Digest& key);

  // These return the files that they read.
  std::vector<std::string> LoadFile(Unit& unit);
  std::vector<std::string> LoadSource(std::string_view text, Unit& unit);
  std::vector<std::string> LoadIr(std::string_view ir, Unit& unit);
  std::vector<std::string> LoadSeveral(Unit& unit);
  std::vector<std::string> LoadLinked(Unit& unit);

  // Returns the bitcode of one source, and adds to `files`.
  std::string RunFrontEnd(const Unit& unit, const Program& part, std::string_view text,
                          std::vector<std::string>& files);

  // Has the service check the unit's bitcode, or prepare `users_ir` in its place if there is any.
  void Register(Unit& unit, std::string_view users_ir = {});

  std::shared_ptr<Service> service_;
  plan::Goal goal_;
  std::shared_ptr<base::PerProcess<Cache>> cache_;
};

}  // namespace passgym::service
