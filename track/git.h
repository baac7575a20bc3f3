// What git says about a directory. Each answer is empty outside a repository, or without git.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace passgym::track {

std::optional<std::filesystem::path> RepositoryRoot(const std::filesystem::path& directory);

// The default label of a clean checkout of this revision, such as HEAD~1.
std::optional<std::string> RevisionLabel(const std::string& revision,
                                         const std::filesystem::path& directory = ".");

bool IsRevisionLabel(const std::string& label);

// HEAD's, and "-dirty" if a tracked file besides `store` has changed.
std::optional<std::string> DefaultLabel(const std::filesystem::path& directory,
                                        const std::filesystem::path& store);

}  // namespace passgym::track
