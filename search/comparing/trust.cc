#include "search/comparing/trust.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace passgym::search {
namespace {

constexpr auto kWithValue =
    std::to_array<std::string_view>({"-D", "-U", "-I", "-isystem", "-iquote", "-target"});
constexpr auto kHarmlessPrefixes = std::to_array<std::string_view>(
    {"-O", "-std=", "--target=", "-march=", "-mcpu=", "-mtune=", "-mabi=", "-mfpu=", "-mfloat-abi=",
     "-mcmodel=", "-mprefer-vector-width=", "-fvisibility=", "-ffp-contract=", "-fno-", "-mno-",
     "-Wno-", "-msse", "-mavx"});
constexpr auto kHarmless = std::to_array<std::string_view>({"-g",
                                                            "-w",
                                                            "-Wall",
                                                            "-Wextra",
                                                            "-Werror",
                                                            "-pthread",
                                                            "-m32",
                                                            "-m64",
                                                            "-mfma",
                                                            "-mthumb",
                                                            "-fPIC",
                                                            "-fpic",
                                                            "-fPIE",
                                                            "-fpie",
                                                            "-fwrapv",
                                                            "-ffast-math",
                                                            "-ffreestanding",
                                                            "-ffunction-sections",
                                                            "-fdata-sections",
                                                            "-fomit-frame-pointer"});

std::string FirstUntrustedFlag(const std::vector<std::string>& flags) {
  bool is_value = false;
  for (const std::string& flag : flags) {
    // Clang reads options from an @file wherever it stands, even as a value.
    if (flag.find('@') != std::string::npos) return flag;
    if (std::exchange(is_value, false)) continue;
    is_value = std::ranges::count(kWithValue, flag) > 0;
    const auto is_prefix = [&](std::string_view prefix) { return flag.starts_with(prefix); };
    if (std::ranges::none_of(kWithValue, is_prefix) &&
        std::ranges::none_of(kHarmlessPrefixes, is_prefix) &&
        std::ranges::count(kHarmless, flag) == 0) {
      return flag;
    }
  }
  return is_value ? flags.back() : "";
}

}  // namespace

std::string FirstUntrusted(const Results& results) {
  const Settings& settings = results.settings;
  if (!settings.plugins.empty()) return "the plugin " + settings.plugins.front();
  if (const std::string flag = FirstUntrustedFlag(settings.flags); !flag.empty()) {
    return "the flag " + flag;
  }
  return "";
}

}  // namespace passgym::search
