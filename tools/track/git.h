// What git says about a directory. Each answer is empty outside a repository, or without git.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace passgym::track {

inline constexpr std::string_view kDirty = "-dirty";

std::optional<std::filesystem::path> RepositoryRoot(const std::filesystem::path& directory);

// Of the history that is checked out. It tells one repository from another. It is "" in a shallow
// clone, which does not have it.
std::optional<std::string> FirstCommit(const std::filesystem::path& directory);

// The default label of a checkout of this revision, such as HEAD~1 or HEAD-dirty.
std::optional<std::string> RevisionLabel(const std::string& revision,
                                         const std::filesystem::path& directory = ".");

bool IsRevisionLabel(const std::string& label);

// HEAD's, and "-dirty" if a tracked file besides `store` has changed.
std::optional<std::string> DefaultLabel(const std::filesystem::path& directory,
                                        const std::filesystem::path& store);

}  // namespace passgym::track
