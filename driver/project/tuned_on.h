// What an entry remembers of the code that it was tuned on: a digest of its source, one of the
// project's own headers that this includes, and then the names of those headers. It is the same in
// any checkout. A link has the word `link` first, and its sources count as headers.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "driver/project/members.h"

namespace passgym::driver {

std::string TunedOn(const Member& member, const std::filesystem::path& root);

// Its inputs have theirs already.
std::string LinkTunedOn(std::span<const Member* const> inputs, const std::filesystem::path& root);

// For a link of a Cargo project, which has the Rust sources and the manifests below the root.
std::string CrateTunedOn(const std::filesystem::path& root);

// The one of CMake or Meson that the file lies in, below the root. Empty if there is none.
std::filesystem::path BuildDirectoryOf(const std::filesystem::path& file,
                                       const std::filesystem::path& root);

enum class CodeChange {
  kNone,
  kEdited,
  kHeaderMissing,  // The source is the same, so the build probably makes that header.
};

CodeChange ChangeSince(const std::string& tuned_on, const std::filesystem::path& source,
                       const std::filesystem::path& root);

}  // namespace passgym::driver
