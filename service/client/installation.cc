#include "service/client/installation.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <format>

#include "base/errors.h"
#include "base/process.h"

namespace passgym::service {
namespace {

namespace fs = std::filesystem;

// The program or shared library that holds this code.
fs::path OwnFile() {
  Dl_info info{};
  link_map* map = nullptr;
  dladdr1(reinterpret_cast<void*>(&OwnFile), &info, reinterpret_cast<void**>(&map),
          RTLD_DL_LINKMAP);
  return fs::weakly_canonical(*map->l_name != '\0' ? map->l_name : "/proc/self/exe");
}

// Read while loading, before a change of directory can spoil a relative path.
const fs::path kOwnFolder = OwnFile().parent_path();

}  // namespace

std::string_view Version() { return PASSGYM_VERSION; }

int LlvmMajorVersion() { return PASSGYM_LLVM_MAJOR; }

std::string InstalledFile(std::string_view relative_path) {
  for (const char* up : {".", "..", "../.."}) {
    const fs::path candidate = (kOwnFolder / up / relative_path).lexically_normal();
    if (fs::exists(candidate)) return candidate;
  }
  throw base::ToolchainError(std::format("{} is missing beside {}; build or install passgym again",
                                         relative_path, kOwnFolder.string()));
}

std::string ServicePath() {
  const std::string chosen = base::EnvironmentVariable("PASSGYM_SERVICE");
  return !chosen.empty() ? chosen : InstalledFile("bin/passgym-service");
}

std::string PluginPath() { return InstalledFile("lib/passgym-plugin.so"); }

}  // namespace passgym::service
