#include "base/cores.h"

#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/files.h"
#include "base/text.h"

namespace passgym::base {
namespace {

// Linux has at most 8,192 cores.
using CoreSet = std::array<cpu_set_t, 8192 / CPU_SETSIZE>;

}  // namespace

std::vector<int> AllowedCores(pid_t pid) {
  CoreSet set{};
  CheckSystemCall(sched_getaffinity(pid, sizeof set, set.data()), "sched_getaffinity");
  std::vector<int> cores;
  const int count = CPU_COUNT_S(sizeof set, set.data());
  for (int core = 0; std::ssize(cores) < count; ++core) {
    if (CPU_ISSET_S(core, sizeof set, set.data())) cores.push_back(core);
  }
  return cores;
}

int UsableCores() { return std::min(static_cast<int>(AllowedCores().size()), kMaxWorkers); }

void KeepToCores(pid_t pid, std::span<const int> cores) {
  CoreSet set{};
  for (const int core : cores) CPU_SET_S(core, sizeof set, set.data());
  sched_setaffinity(pid, sizeof set, set.data());
}

std::string CpuName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(Trim(line.substr(line.find(':') + 1)));
  }
  utsname system{};  // Arm's Linux names no model.
  uname(&system);
  return system.machine;
}

}  // namespace passgym::base
