// A 128-bit content hash: wide enough that equal digests are taken to mean equal content.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace passgym::base {

struct Digest {
  uint64_t low = 0;
  uint64_t high = 0;

  static Digest Of(std::string_view bytes);

  // The digest of this one followed by `bytes`.
  Digest Then(std::string_view bytes) const;

  std::string Hex() const;
  bool operator==(const Digest&) const = default;

  struct Hash {
    size_t operator()(const Digest& digest) const { return digest.low; }
  };
};

}  // namespace passgym::base
