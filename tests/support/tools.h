// Stock LLVM tools, which are the tests' oracles, and their input files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "tests/support/namespaces.h"

namespace passgym::test {

// The path of a program of the toolchain, such as "opt".
std::string Tool(const std::string& name);

// The path of a file under tests/data.
std::string DataFile(const std::string& name);

std::string Read(const std::filesystem::path& path);

// Returns standard output. Throws, with standard error, unless the exit status is 0.
std::string MustRun(const std::vector<std::string>& argv, std::string_view input = {});

}  // namespace passgym::test
