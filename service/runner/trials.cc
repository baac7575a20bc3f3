#include "service/runner/trials.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>

namespace passgym::service {
namespace {

constexpr int kContentsPerCase = 2;
// Unoptimised code has to run the guesses, so they are taken around a call of modest size.
constexpr int64_t kModestBytes = 1 << 20;
constexpr size_t kMostSingleChanges = 4;

int64_t BytesOf(const KernelCall& call, const Case& values) {
  int64_t bytes = 0;
  for (const Argument& argument : call.arguments) {
    if (argument.IsBuffer()) bytes += argument.Bytes(values);
  }
  return bytes;
}

// Zero and one are more often switches than sizes, and stay as they are unless they grow.
Case Resized(const KernelCall& call, Case values, const std::function<double(double)>& resize) {
  for (const Argument& argument : call.arguments) {
    if (!argument.IsInteger()) continue;
    double& value = values.at(argument.name);
    value = std::max(std::floor(resize(value)), std::min(value, 1.0));
  }
  return values;
}

Case ModestCase(const KernelCall& call) {
  Case values = call.cases.front();
  while (BytesOf(call, values) > kModestBytes) {
    const Case half = Resized(call, values, [](double size) { return size / 2; });
    if (!call.Objection(half).empty() || BytesOf(call, half) >= BytesOf(call, values)) break;
    values = half;
  }
  return values;
}

}  // namespace

std::string KernelTrial::Describe(const KernelCall& call) const {
  std::string text = "the call " + call.Describe(values);
  if (overlap) {
    text += std::format(" with {} in the place of {}", call.arguments[overlap->second].name,
                        call.arguments[overlap->first].name);
  }
  return text;
}

std::vector<KernelTrial> StatedTrials(const KernelCall& call) {
  std::vector<KernelTrial> trials;
  for (uint64_t seed = 0; seed < kContentsPerCase; ++seed) {
    for (const Case& values : call.cases) trials.push_back({values, seed});
  }
  for (const Case& values : call.check_cases) trials.push_back({values, trials.size()});
  return trials;
}

std::vector<KernelTrial> NearbyTrials(const KernelCall& call) {
  if (!call.check_cases.empty()) return {};
  const Case modest = ModestCase(call);
  std::vector<Case> guesses;
  // Some of these keep a size a multiple of its block.
  for (const std::function<double(double)>& resize : std::vector<std::function<double(double)>>{
           [](double n) { return n + 1; }, [](double n) { return n / 2; },
           [](double n) { return 2 * n; }, [](double n) { return std::min(n, 1.0); },
           [](double n) { return std::min(n, 3.0); }, [](double n) { return std::min(n, 16.0); },
           [](double n) { return 16 * std::floor(n / 16) + 16; }}) {
    guesses.push_back(Resized(call, modest, resize));
  }
  const size_t most = guesses.size() + kMostSingleChanges;
  for (const Argument& argument : call.arguments) {
    if (!argument.IsInteger() || guesses.size() == most) continue;
    guesses.emplace_back(modest).at(argument.name) -= 1;
  }

  std::vector<KernelTrial> trials;
  for (const Case& values : guesses) {
    if (call.Objection(values).empty() && std::ranges::count(call.cases, values) == 0 &&
        std::ranges::count(trials, values, &KernelTrial::values) == 0) {
      trials.push_back({values, trials.size()});
    }
  }
  return trials;
}

KernelTrial TrialWithTies(const KernelCall& call) {
  return {.values = ModestCase(call), .has_ties = true};
}

std::optional<KernelTrial> OverlappingTrial(const KernelCall& call) {
  const Case values = ModestCase(call);
  const std::vector<Argument>& all = call.arguments;
  for (size_t i = 0; i < all.size(); ++i) {
    for (size_t j = 0; j < all.size(); ++j) {
      if (i != j && all[i].IsBuffer() && all[j].IsBuffer() && all[i].type == all[j].type &&
          (all[i].output || all[j].output) && all[i].Bytes(values) >= all[j].Bytes(values)) {
        return KernelTrial{.values = values, .overlap = std::pair(i, j)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace passgym::service
