// The limits that a manifest's [kernel] and [program] share.
#pragma once

#include <cstddef>

namespace passgym {

inline constexpr size_t kMaxManifestCases = 16;
inline constexpr size_t kMaxManifestCheckCases = 64;

}  // namespace passgym
