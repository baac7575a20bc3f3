#include "benchmarks/strategies/trust.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "env/actions.h"
#include "search/per_function/size_options.h"
#include "service/api/pipeline.h"
#include "service/support/text.h"

namespace passgym {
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

// A switch or a number names no file.
bool IsPlain(std::string_view option) {
  const size_t sign = option.find('=');
  const std::string_view value = sign == option.npos ? "" : option.substr(sign + 1);
  return value == "true" || value == "false" ||
         value.find_first_not_of("-0123456789") == value.npos;
}

std::set<std::string> BuiltInOptions() {
  Service service;
  std::set<std::string> options;
  for (const Goal goal : {Goal::kSize, Goal::kSpeed}) {
    for (const Action& action : MakeActions(ReadActions("default"), service, goal)) {
      for (const std::string& option : Pipeline{{action.passes}}.Options()) options.insert(option);
    }
  }
  for (const OptionGroup& group : SizeOptions()) {
    for (const OptionGroup::Setting& setting : group.settings) {
      for (const std::string& option : Split(setting.options, ' ')) options.insert(option);
    }
  }
  return options;
}

}  // namespace

std::string FirstUntrusted(const Results& results) {
  const Settings& settings = results.settings;
  if (!settings.plugins.empty()) return "the plugin " + settings.plugins.front();
  if (const std::string flag = FirstUntrustedFlag(settings.flags); !flag.empty()) {
    return "the flag " + flag;
  }
  const std::set<std::string> built_in = BuiltInOptions();
  for (const Run& run : results.runs) {
    for (const std::string& option : Pipeline{{run.passes}}.Options()) {
      if (!IsPlain(option) && !built_in.contains(option)) return "the LLVM option " + option;
    }
  }
  return "";
}

}  // namespace passgym
