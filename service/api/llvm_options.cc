#include "service/api/llvm_options.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

namespace passgym {
namespace {

// Both lists are of plain values that are read afresh by each pass or back end.
constexpr auto kForPasses = std::to_array<std::string_view>({
    "-enable-epilogue-vectorization",
    "-enable-interleaved-mem-accesses",
    "-enable-load-pre",
    "-enable-masked-interleaved-mem-accesses",
    "-enable-mem-access-versioning",
    "-epilogue-vectorization-force-VF",
    "-epilogue-vectorization-minimum-VF",
    "-hints-allow-reordering",
    "-inline-threshold",
    "-lsr-insns-cost",
    "-min-jump-table-entries",
    "-slp-threshold",
    "-two-entry-phi-node-folding-threshold",
    "-unroll-full-max-count",
    "-unroll-runtime",
    "-unroll-threshold",
    "-vectorizer-maximize-bandwidth",
});

constexpr auto kForBackEndAlone = std::to_array<std::string_view>({
    "-align-all-functions",
    "-apply-ext-tsp-for-size",
    "-disable-block-placement",
    "-disable-cgp",
    "-disable-lsr",
    "-disable-machine-cse",
    "-disable-machine-licm",
    "-disable-machine-sink",
    "-disable-phi-elim-edge-splitting",
    "-disable-postra-machine-sink",
    "-disable-x86-lea-opt",
    "-enable-ipra",
    "-enable-machine-outliner",
    "-enable-misched",
    "-enable-shrink-wrap",
    "-greedy-reverse-local-assignment",
    "-machine-sink-split",
    "-misched",
    "-no-x86-call-frame-opt",
    "-outliner-benefit-threshold",
    "-pre-RA-sched",
    "-regalloc-csr-first-time-cost",
    "-split-spill-mode",
    "-tail-dup-placement-threshold",
    "-x86-br-merging-base-cost",
    "-x86-cmov-converter",
    "-x86-cmov-converter-force-all",
    "-x86-experimental-pref-innermost-loop-alignment",
});

std::string NameOf(const std::string& option) { return option.substr(0, option.find('=')); }

}  // namespace

std::vector<std::string> LlvmOptionsIn(const std::vector<std::string>& cc1_args) {
  std::vector<std::string> options;
  for (size_t i = 0; i + 1 < cc1_args.size(); ++i) {
    if (cc1_args[i] == "-mllvm") options.push_back(cc1_args[++i]);
  }
  return options;
}

std::vector<std::string> SettleOptions(const std::vector<std::string>& options) {
  std::map<std::string, std::string> by_name;
  for (const std::string& option : options) by_name[NameOf(option)] = option;
  std::vector<std::string> settled;
  settled.reserve(by_name.size());
  for (const auto& [name, option] : by_name) settled.push_back(option);
  return settled;
}

bool IsForBackEndAlone(const std::string& option) {
  return std::ranges::count(kForBackEndAlone, NameOf(option)) > 0;
}

std::vector<std::string> LastingOptions(const std::vector<std::string>& options) {
  const bool all_reset = std::ranges::all_of(options, [](const std::string& option) {
    return IsForBackEndAlone(option) || std::ranges::count(kForPasses, NameOf(option)) > 0;
  });
  return all_reset ? std::vector<std::string>() : options;
}

}  // namespace passgym
