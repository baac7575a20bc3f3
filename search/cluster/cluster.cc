#include "search/cluster/cluster.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <format>

#include "base/cores.h"
#include "base/errors.h"
#include "base/parallel.h"
#include "service/api/failure.h"
#include "service/client/clang.h"
#include "service/client/installation.h"
#include "service/client/service.h"

namespace passgym::search {
namespace {

constexpr const char* kBridge =
    "import sys; from passgym._ray import bridge; bridge(*sys.argv[1:])";
constexpr base::Seconds kTimeToConnect{120};
constexpr base::Seconds kForEver{1e9};
// Twice the cores, so that the next task is loaded while one runs.
constexpr int kThreadsPerCore = 2;

// Sends all of `request`, and reads until the other side has said all.
std::string Exchange(const base::Fd& socket, std::string_view request, base::Seconds patience,
                     const base::Heartbeat& heartbeat) {
  while (!request.empty() && base::WaitUntilReady(socket, POLLOUT, patience, heartbeat)) {
    const ssize_t sent =
        send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) return "";
    request.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  std::string reply;
  std::array<char, 1 << 16> buffer{};
  while (base::WaitUntilReady(socket, POLLIN, patience, heartbeat)) {
    const ssize_t got = TEMP_FAILURE_RETRY(recv(socket.get(), buffer.data(), buffer.size(), 0));
    if (got <= 0) break;
    reply.append(buffer.data(), got);
  }
  return reply;
}

// Each task has a socket of its own, so that answers need no sorting.
void HandOver(const base::Fd& channel, const base::Fd& socket) {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof(int));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  const int descriptor = socket.get();
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  if (TEMP_FAILURE_RETRY(sendmsg(channel.get(), &message, MSG_NOSIGNAL)) < 0)
    throw base::Error("the connection to Ray is lost");
}

// The bridge starts what it says with + or, for a complaint, with -.
std::string_view Content(std::string_view reply, std::string_view silence) {
  if (!reply.starts_with('+'))
    throw base::ToolchainError(std::string(reply.empty() ? silence : reply.substr(1)));
  return reply.substr(1);
}

std::string Encode(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

// Results are stored as this machine's, so a node must be what this machine is.
const std::string& Release() {
  static const auto& release = *new std::string(
      std::format("passgym {} with LLVM {} and clang {}", service::Version(),
                  service::Service().LlvmVersion(), service::Clang::Find().version()));
  return release;
}

std::string FindPython(const std::string& given) {
  const std::string chosen = given.empty() ? base::EnvironmentVariable("PASSGYM_PYTHON") : given;
  const std::string name = chosen.empty() ? "python3" : chosen;
  if (const std::optional<std::string> path = base::FindExecutable(name)) return *path;
  throw base::ToolchainError(
      name + " was not found; set PASSGYM_PYTHON to a Python that has passgym and Ray");
}

}  // namespace

Cluster::Cluster(const ClusterOptions& options, int local_jobs, const base::Heartbeat& heartbeat)
    : local_jobs_((base::CheckJobs(local_jobs), local_jobs)) {
  if (options.address.empty()) throw base::InputError("Ray needs an address, such as auto");
  auto [ours, theirs] = base::SocketPair();
  socket_ = std::move(ours);
  const std::string python = FindPython(options.python);
  bridge_.emplace(
      std::vector<std::string>{python, "-P", "-c", kBridge, options.address, options.runtime_env},
      std::vector{base::MemoryFile().get(), STDERR_FILENO, STDERR_FILENO, theirs.get()});
  theirs = {};
  const std::string greeting = Exchange(socket_, "", kTimeToConnect, heartbeat);
  const int cores = std::stoi(std::string(
      Content(greeting, std::format("{} did not reach Ray at {}", python, options.address))));
  threads_ = std::clamp(kThreadsPerCore * cores, local_jobs, base::kMaxWorkers);
}

nlohmann::json Cluster::Run(const ClusterTask& task, const base::Heartbeat& heartbeat) {
  auto [ours, theirs] = base::SocketPair();
  HandOver(socket_, std::exchange(theirs, {}));
  const std::string message = Encode({{"release", Release()},
                                      {"cpu", task.reads_the_clock ? base::CpuName() : ""},
                                      {"order", task.order}});
  const std::string reply =
      Exchange(ours,
               std::format("{} {:d} {} {}\n{}{}", task.kind, task.wants_a_node, message.size(),
                           task.attachment.size(), message, task.attachment),
               kForEver, heartbeat);
  nlohmann::json answer =
      nlohmann::json::from_cbor(Content(reply, "the connection to Ray is lost"));
  if (answer.contains("refusal")) throw base::InputError(answer["refusal"]);
  if (answer.contains("failure"))
    throw service::CompilerFailure({answer["kind"], answer["failure"], answer["step"]});
  return std::move(answer["result"]);
}

void Cluster::Here(Cluster* cluster, const base::Heartbeat& heartbeat,
                   const std::function<void()>& work) {
  if (cluster == nullptr) return work();
  while (!cluster->local_jobs_.try_acquire_for(std::chrono::milliseconds(20))) {
    if (heartbeat) heartbeat();
  }
  const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> turn(
      &cluster->local_jobs_, [](std::counting_semaphore<>* jobs) { jobs->release(); });
  work();
}

std::string AnswerTask(std::string_view message,
                       const std::function<nlohmann::json(const nlohmann::json& order)>& work) {
  const nlohmann::json task = nlohmann::json::from_cbor(message);
  if (task.at("release") != Release()) {
    throw base::ToolchainError(std::format("the node has {}, but the task is from {}", Release(),
                                           task["release"].get<std::string>()));
  }
  if (const std::string cpu = task.at("cpu"); !cpu.empty() && cpu != base::CpuName()) {
    throw base::ToolchainError(std::format(
        "times are for {}, but the node has {}; start the command on a machine like the nodes", cpu,
        base::CpuName()));
  }
  try {
    return Encode({{"result", work(task.at("order"))}});
  } catch (const base::InputError& error) {
    return Encode({{"refusal", error.what()}});
  } catch (const service::CompilerFailure& error) {
    const service::Failure& failure = error.failure();
    return Encode({{"failure", failure.message}, {"kind", failure.kind}, {"step", failure.step}});
  }
}

}  // namespace passgym::search
