#include "service/client/service.h"

#include <filesystem>
#include <utility>

#include "base/text.h"
#include "plan/harmless_passes.h"
#include "plan/llvm_options.h"
#include "plan/pipeline.h"
#include "service/client/connection.h"

namespace passgym::service {
namespace {

constexpr int64_t kMaxMegabytes = int64_t{1} << 30;

ServiceOptions Checked(ServiceOptions options) {
  if (!(options.timeout.count() > 0)) throw base::InputError("the timeout must be above 0 seconds");
  if (!(options.max_growth >= 1)) throw base::InputError("the growth limit must be at least 1");
  if (options.memory_mb < 1) throw base::InputError("the memory limit must be at least 1 MB");
  if (options.cache_mb < 0) throw base::InputError("the cache size cannot be negative");
  options.memory_mb = std::min(options.memory_mb, kMaxMegabytes);
  options.cache_mb = std::min(options.cache_mb, kMaxMegabytes);
  for (std::string& plugin : options.plugins) {
    if (!std::filesystem::is_regular_file(plugin))
      throw base::InputError(plugin + ": no such plugin");
    plugin = std::filesystem::absolute(plugin);
  }
  return options;
}

size_t HeapBytes(const State& /*state*/) { return 0; }
size_t HeapBytes(double /*cycles*/) { return 0; }
size_t HeapBytes(const std::string& view) { return view.capacity(); }

size_t HeapBytes(const Measurement& /*measurement*/) { return 0; }

size_t HeapBytes(const std::shared_ptr<const Failure>& failure) {
  return sizeof(Failure) + failure->message.size();
}

}  // namespace

Service::Service(ServiceOptions options)
    : options_(Checked(std::move(options))),
      link_([] { return Link(); }),
      memory_(std::make_shared<base::PerProcess<Memory>>([bytes = options_.cache_quarter_bytes()] {
        return Memory{base::LruCache<Fact>(bytes)};
      })) {}

Service::~Service() = default;

std::shared_ptr<Service> Service::Sibling(base::Heartbeat heartbeat, Company company) {
  ServiceOptions options = options_;
  options.heartbeat = std::move(heartbeat);
  options.company = company;
  auto sibling = std::make_shared<Service>(std::move(options));
  sibling->memory_ = memory_;
  return sibling;
}

void Service::Connect() {
  // A plugin that was rebuilt since the last process makes what is remembered worthless.
  const base::Digest plugins = base::StampOf(options_.plugins).digest;
  if (const std::scoped_lock lock(memory().mutex);
      std::exchange(memory().plugins, plugins) != plugins) {
    memory().facts = base::LruCache<Fact>(options_.cache_quarter_bytes());
  }
  link_->connection = std::make_unique<Connection>(options_);
  ++link_->statistics.starts;
}

void Service::WithConnection(const std::function<void(Connection&)>& work, const Needs& needs) {
  const std::scoped_lock lock(link_->mutex);
  const base::TimingLock machine(needs.use, options_.heartbeat);
  if (needs.options) {
    std::vector<std::string> lasting = plan::LastingOptions(*needs.options);
    if (lasting != link_->lasting_options) link_->connection.reset();
    link_->lasting_options = std::move(lasting);
  } else if (link_->connection == nullptr) {
    link_->lasting_options.clear();
  }
  for (int tries = 1;; ++tries) {
    try {
      if (link_->connection == nullptr) Connect();
      {
        const std::scoped_lock released_lock(released_->mutex);
        for (const uint64_t session : std::exchange(released_->ids, {})) {
          link_->connection->Release(session);
        }
      }
      ++link_->statistics.round_trips;
      return work(*link_->connection);
    } catch (const ServiceLost& lost) {
      link_->connection.reset();
      if (tries >= lost.tries) throw CompilerFailure(lost.failure());
    } catch (const CompilerFailure&) {
      throw;
    } catch (const base::InputError&) {
      throw;
    } catch (...) {
      // The wait was given up, and its answer would be taken for the next.
      link_->connection.reset();
      throw;
    }
  }
}

proto::Response Service::Call(proto::Request& request,
                              std::optional<std::vector<std::string>> options) {
  proto::Response response;
  WithConnection(
      [&](Connection& connection) {
        connection.Send(request);
        response = connection.Receive();
      },
      {.options = std::move(options)});
  return response;
}

void Service::Release(uint64_t session) {
  const std::scoped_lock lock(released_->mutex);
  released_->ids.push_back(session);
}

std::optional<Service::Fact> Service::Recall(const base::Digest& key) {
  const std::scoped_lock lock(memory().mutex);
  const Fact* fact = memory().facts.Find(key);
  return fact != nullptr ? std::optional(*fact) : std::nullopt;
}

void Service::Remember(const base::Digest& key, Fact fact) {
  const size_t bytes = std::visit([](const auto& value) { return HeapBytes(value); }, fact);
  const std::scoped_lock lock(memory().mutex);
  memory().facts.Put(key, std::move(fact), bytes);
}

std::string Service::CheckPasses(const std::string& passes) {
  proto::Request request;
  request.mutable_check()->set_passes(passes);
  plan::RequireHarmless(passes);
  try {
    const std::vector<std::string> options = plan::Pipeline{{passes}}.Options();
    return Call(request, options.empty() ? std::nullopt : std::optional(options)).text();
  } catch (const CompilerFailure& error) {
    throw base::InputError("'" + passes + "': " + error.failure().message);
  }
}

BytesByKind Service::CountBytes(const std::string& object) {
  proto::Request request;
  request.mutable_size_object()->set_object(object);
  const proto::BytesByKind bytes = Call(request).bytes_by_kind();
  return {bytes.code(), bytes.constants(), bytes.data(), bytes.unwind(), bytes.zeroed()};
}

LinkedFunctions Service::FunctionsOfLinkedFile(const std::string& file) {
  proto::Request request;
  request.mutable_list_linked()->set_object(file);
  const proto::Response response = Call(request);
  LinkedFunctions functions;
  for (const auto& each : response.linked_functions().functions())
    functions[each.name()] = {each.bytes(), each.frame()};
  return functions;
}

std::string Service::LlvmVersion() {
  std::string version;
  WithConnection([&](Connection& connection) { version = connection.llvm_version(); }, {});
  return version;
}

Service::Statistics Service::statistics() {
  const std::scoped_lock lock(link_->mutex, memory().mutex);
  Statistics statistics = link_->statistics;
  if (link_->connection != nullptr) statistics.pid = link_->connection->process().pid();
  statistics.remembered_bytes = memory().facts.bytes();
  return statistics;
}

}  // namespace passgym::service
