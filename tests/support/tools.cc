#include "tests/support/tools.h"

#include <cstdint>
#include <stdexcept>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

namespace passgym::test {

std::string Tool(const std::string& name) { return PASSGYM_TOOLS_DIR "/" + name; }

std::string DataFile(const std::string& name) { return PASSGYM_TEST_DATA_DIR "/" + name; }

std::string Read(const std::filesystem::path& path) { return ReadFile(path, SIZE_MAX); }

std::string MustRun(const std::vector<std::string>& argv, std::string_view input) {
  RunResult result = RunProcess(argv, {.input = input});
  if (!result.status.ok()) {
    throw std::runtime_error(ShellCommand(argv) + ": " + result.status.Describe() + "\n" +
                             result.err);
  }
  return std::move(result.out);
}

}  // namespace passgym::test
