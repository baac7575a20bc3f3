// GCC's run tests. They are under the GPL, so they are fetched into the cache and never committed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "service/api/program.h"

namespace passgym::campaign {

// The folder of the test suite, which appears whole or not at all. Throws ToolchainError.
std::filesystem::path FetchGccTests();

// Paths from that folder, sorted.
std::vector<std::string> GccRunTests(const std::filesystem::path& folder);

// With those of the test's own flags that say what its source means.
service::Program GccProgram(const std::filesystem::path& path);

}  // namespace passgym::campaign
