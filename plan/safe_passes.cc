#include "plan/safe_passes.h"

#include <algorithm>
#include <array>
#include <format>

namespace passgym::plan {
namespace {

struct Forbidden {
  std::string_view name;
  std::string_view reason;
  std::string_view no_op = "no-op-module";  // The pass of its kind that takes its place.
};

constexpr std::string_view kChangesExports = "it changes what the program exports";
constexpr std::string_view kAssumesWholeProgram = "it assumes that there is no other file";
constexpr std::string_view kMiscompiles = "it miscompiles valid programs";
constexpr std::string_view kMakesBranches = "its purpose is to put branches in place of selects";

constexpr auto kForbiddenPasses = std::to_array<Forbidden>({
    {"passgym-unguarded", "it turns guards off"},
    {"passgym-plan", "it runs passes that nothing has checked"},
    {"internalize", kChangesExports},
    {"metarenamer", kChangesExports},
    {"rewrite-symbols", kChangesExports},
    {"extract-blocks", kChangesExports},
    {"insert-gcov-profiling", "it writes a file"},
    {"norecurse-lto-inference", kAssumesWholeProgram},
    {"lower-atomic", "it assumes that there is no other thread", "no-op-function"},
    {"lower-invoke", "it assumes that nothing throws", "no-op-function"},
    {"select-optimize", kMakesBranches, "no-op-function"},
    // tests/data/miscompiled/ has a program for each.
    {"attributor-light", kMiscompiles},
    {"attributor-light-cgscc", kMiscompiles, "no-op-cgscc"},
    {"flatten-cfg", kMiscompiles, "no-op-function"},                     // llvm#217313
    {"load-store-vectorizer", kMiscompiles, "no-op-function"},           // llvm#186671
    {"separate-const-offset-from-gep", kMiscompiles, "no-op-function"},  // llvm#183402
    {"loop-fusion", kMiscompiles, "no-op-function"},                     // llvm#191238
    {"loop-flatten", kMiscompiles, "no-op-loop"},
});

constexpr auto kGuardedPasses = std::to_array<std::string_view>(
    {"gvn-hoist", "loop-interchange", "mergefunc", "mergereturn", "partial-inliner", "scalarizer",
     "sink", "strip", "strip-nondebug"});

// One without a value is left out wherever it is turned on.
constexpr auto kForbiddenOptions = std::to_array<Forbidden>({
    {"x86-cmov-converter-force-all", kMakesBranches},
    {"two-entry-phi-node-folding-threshold=0", kMakesBranches},
    {"disable-cgp", "calls that share a return would no longer be jumps"},
    {"force-remove-attribute", "it removes what the source says of a function"},
    {"enable-merge-functions", "it merges functions that a program can tell apart"},
});

constexpr std::string_view kOptionPass = "passgym-option";

// Of an element such as "gvn<no-pre>", without its inner list.
std::string Replacement(std::string_view element, std::vector<std::string>* notes) {
  const auto leave_out = [&](std::string_view what, std::string_view reason) {
    if (notes == nullptr) return;
    const std::string note = std::format("{} is left out: {}", what, reason);
    if (std::ranges::count(*notes, note) == 0) notes->push_back(note);
  };
  const std::string_view name = element.substr(0, element.find('<'));
  // Clang's own run of the vectoriser has parameters, and comes after loops are rotated.
  if (std::ranges::count(kGuardedPasses, name) > 0 || element == "loop-vectorize")
    return std::format("{}<{}>", kGuardPass, element);
  if (name == kProtectPass || name == kConformPass) return "no-op-module";
  if (name == kOptionPass && element.ends_with('>')) {
    const std::string option =
        std::format("-{}", element.substr(name.size() + 1, element.size() - name.size() - 2));
    const std::string_view reason = WhyOptionIsLeftOut(option);
    if (reason.empty()) return std::string(element);
    leave_out(option, reason);
    return "no-op-module";
  }
  const auto* pass = std::ranges::find(kForbiddenPasses, name, &Forbidden::name);
  if (pass == kForbiddenPasses.end()) return std::string(element);
  leave_out(name, pass->reason);
  return std::string(pass->no_op);
}

}  // namespace

std::string_view WhyOptionIsLeftOut(std::string_view option) {
  const std::string_view bare =
      option.substr(std::min(option.find_first_not_of('-'), option.size()));
  for (const auto& [name, reason, no_op] : kForbiddenOptions) {
    if (bare == name || TurnsOn(option, name)) return reason;
  }
  return {};
}

bool TurnsOn(std::string_view option, std::string_view name) {
  option.remove_prefix(std::min(option.find_first_not_of('-'), option.size()));
  if (!option.starts_with(name)) return false;
  const std::string_view value = option.substr(name.size());
  constexpr std::array<std::string_view, 5> kOff = {"=0", "=false", "=False", "=FALSE", "=never"};
  return value.empty() || (value.starts_with('=') && std::ranges::count(kOff, value) == 0);
}

std::string SafePasses(std::string_view passes, std::vector<std::string>* notes) {
  std::string safe;
  safe.reserve(passes.size());
  while (!passes.empty()) {
    const size_t end = std::min(passes.find_first_of(",()"), passes.size());
    safe += Replacement(passes.substr(0, end), notes);
    safe += passes.substr(end, 1);
    passes.remove_prefix(std::min(end + 1, passes.size()));
  }
  return safe;
}

bool AreLeftOut(std::string_view passes) {
  const std::string safe = SafePasses(passes);
  if (safe == passes || safe.find(',') != std::string::npos) return false;
  return std::string_view(safe).substr(safe.rfind('(') + 1).starts_with("no-op-");
}

}  // namespace passgym::plan
