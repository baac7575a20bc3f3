// Lists of LLVM options, such as "-unroll-count=4".
#pragma once

#include <string>
#include <vector>

namespace passgym::plan {

// What follows each -mllvm.
std::vector<std::string> LlvmOptionsIn(const std::vector<std::string>& cc1_args);

// Sorted by name, with only the last of each name.
std::vector<std::string> SettleOptions(const std::vector<std::string>& options);

// Nothing if each is known to leave no trace once it is reset. Otherwise all of them, since they
// need a process of their own: some options run a callback, some are read only once, and a list
// that has been reset keeps its defaults beside the next value.
std::vector<std::string> LastingOptions(const std::vector<std::string>& options);

// Whether it is known that no pass on IR reads it, so that states are the same without it.
bool IsForBackEndAlone(const std::string& option);

}  // namespace passgym::plan
