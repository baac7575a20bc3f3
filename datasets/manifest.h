// A TOML file that names a program's sources and flags, and may say how to run it. The format is in
// docs/manifests.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "service/api/program.h"

namespace passgym::datasets {

bool HasManifestExtension(const std::filesystem::path& path);

// Tells a manifest from another tool's TOML file. Throws InputError if it is not TOML at all.
bool IsMeantAsManifest(const std::filesystem::path& path);

// `flags` come after the manifest's own. Throws InputError.
service::Program ReadManifest(const std::filesystem::path& path,
                              const std::vector<std::string>& flags);

}  // namespace passgym::datasets
