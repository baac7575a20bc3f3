// Where passgym's own files are. Each function throws ToolchainError if its file is missing.
#pragma once

#include <string>
#include <string_view>

namespace passgym::service {

std::string_view Version();

// The major version of the LLVM that the service was built with.
int LlvmMajorVersion();

// A file such as "bin/passgym-service", in or above the folder of the running program or library.
std::string InstalledFile(std::string_view relative_path);

// PASSGYM_SERVICE, or the installed one.
std::string ServicePath();

// Our own passes, for stock `opt`.
std::string PluginPath();

}  // namespace passgym::service
