// Which cores threads and processes run on. A `pid` of 0 is the calling thread.
#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <vector>

namespace passgym::base {

inline constexpr int kMaxWorkers = 256;

// The numbers of the cores that it may run on. Never empty.
std::vector<int> AllowedCores(pid_t pid = 0);

// How many those are, up to kMaxWorkers.
int UsableCores();

// It only affects speed, so a refusal is ignored.
void KeepToCores(pid_t pid, std::span<const int> cores);

std::string CpuName();

}  // namespace passgym::base
