// What an entry remembers of the code that it was tuned on: a digest of its source, one of the
// project's own headers that this includes, and then the names of those headers. It is the same in
// any checkout.
#pragma once

#include <filesystem>
#include <string>

#include "driver/project/members.h"

namespace passgym::driver {

std::string TunedOn(const Member& member, const std::filesystem::path& root);

enum class CodeChange {
  kNone,
  kEdited,
  kHeaderMissing,  // The source is the same, so the build probably makes that header.
};

CodeChange ChangeSince(const std::string& tuned_on, const std::filesystem::path& source,
                       const std::filesystem::path& root);

}  // namespace passgym::driver
