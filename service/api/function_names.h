// How functions are named in pipelines. Header only, so that the plugin can use it.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>

namespace passgym {

// The function's name in IR if that is short and plain, or else `@` and a hash of it.
inline std::string PipelineName(std::string_view name) {
  constexpr size_t kLongest = 40;
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.';
  };
  if (!name.empty() && name.size() <= kLongest && std::ranges::all_of(name, is_plain)) {
    return std::string(name);
  }
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a. Stored pipelines depend on it.
  for (const unsigned char c : name) hash = (hash ^ c) * 0x100000001b3;
  return std::format("@{:012x}", (hash ^ hash >> 48) & 0xffffffffffff);
}

}  // namespace passgym
