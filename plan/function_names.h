// How functions are named in pipelines. Header only, so that the plugin can use it.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>

namespace passgym::plan {

inline bool IsPlainInName(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

// `@` and a hash of the function's name in IR. Stored pipelines depend on it.
inline std::string HashedName(std::string_view name) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a.
  for (const unsigned char c : name) hash = (hash ^ c) * 0x100000001b3;
  return std::format("@{:012x}", (hash ^ hash >> 48) & 0xffffffffffff);
}

// The function's name in IR if that is short and plain. Otherwise its start, which is only there
// for people to read, and then its HashedName.
inline std::string PipelineName(std::string_view name) {
  constexpr size_t kLongest = 40;
  const size_t plain = std::ranges::find_if_not(name, IsPlainInName) - name.begin();
  if (!name.empty() && plain == name.size() && plain <= kLongest) return std::string(name);
  return std::string(name.substr(0, std::min(plain, kLongest))) + HashedName(name);
}

}  // namespace passgym::plan
