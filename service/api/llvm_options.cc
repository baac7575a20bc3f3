#include "service/api/llvm_options.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

namespace passgym {
namespace {

// Plain values that are read afresh by each pass or back end.
constexpr auto kResettable = std::to_array<std::string_view>({
    "-align-all-functions",
    "-disable-lsr",
    "-enable-epilogue-vectorization",
    "-enable-interleaved-mem-accesses",
    "-enable-load-pre",
    "-enable-masked-interleaved-mem-accesses",
    "-enable-mem-access-versioning",
    "-enable-misched",
    "-epilogue-vectorization-force-VF",
    "-epilogue-vectorization-minimum-VF",
    "-hints-allow-reordering",
    "-inline-threshold",
    "-min-jump-table-entries",
    "-slp-threshold",
    "-tail-dup-placement-threshold",
    "-two-entry-phi-node-folding-threshold",
    "-unroll-full-max-count",
    "-unroll-runtime",
    "-unroll-threshold",
    "-vectorizer-maximize-bandwidth",
    "-x86-cmov-converter",
    "-x86-cmov-converter-force-all",
    "-x86-experimental-pref-innermost-loop-alignment",
});

std::string NameOf(const std::string& option) { return option.substr(0, option.find('=')); }

}  // namespace

std::vector<std::string> SettleOptions(const std::vector<std::string>& options) {
  std::map<std::string, std::string> by_name;
  for (const std::string& option : options) by_name[NameOf(option)] = option;
  std::vector<std::string> settled;
  settled.reserve(by_name.size());
  for (const auto& [name, option] : by_name) settled.push_back(option);
  return settled;
}

std::vector<std::string> LastingOptions(const std::vector<std::string>& options) {
  const bool all_reset = std::ranges::all_of(options, [](const std::string& option) {
    return std::ranges::count(kResettable, NameOf(option)) > 0;
  });
  return all_reset ? std::vector<std::string>() : options;
}

}  // namespace passgym
