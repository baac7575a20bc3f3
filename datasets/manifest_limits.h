// The limits that the readers of manifests share.
#pragma once

#include <cstddef>

namespace passgym::datasets {

inline constexpr int kManifestFormatVersion = 1;
inline constexpr size_t kMaxManifestBytes = size_t{1} << 20;
inline constexpr size_t kMaxManifestCases = 16;
inline constexpr size_t kMaxManifestCheckCases = 64;

}  // namespace passgym::datasets
