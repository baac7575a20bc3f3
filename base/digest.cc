#include "base/digest.h"

#include <array>
#include <format>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace passgym::base {

Digest Digest::Of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Digest Digest::Then(std::string_view bytes) const {
  const std::array pair = {*this, Of(bytes)};
  return Of({reinterpret_cast<const char*>(pair.data()), sizeof pair});
}

std::string Digest::Hex() const { return std::format("{:016x}{:016x}", high, low); }

}  // namespace passgym::base
