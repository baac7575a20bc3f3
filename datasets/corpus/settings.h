// The ways that a file of a corpus can be compiled, such as "cortex-m4+link".
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace passgym::datasets {

// For a set: each of its programs has a setting of its own.
inline constexpr std::string_view kMixedSettings = "mixed";

struct CorpusSetting {
  // Whether it is one, or kMixedSettings.
  static bool IsName(const std::string& text);

  // Empty text gives this machine's own. Throws InputError.
  static CorpusSetting Parse(const std::string& text);

  // The setting of a program in a mixed set. It depends on nothing but these.
  static CorpusSetting Drawn(const std::string& program, bool is_hosted);

  std::string name;
  std::vector<std::string> flags;
  bool is_bare_metal = false;
  bool is_link = false;
};

}  // namespace passgym::datasets
