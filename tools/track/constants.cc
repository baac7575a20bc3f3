#include "tools/track/constants.h"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

namespace passgym::track {
namespace {

// 0 comes late, because it turns a shift or a blend into nothing.
constexpr auto kUsualValues = std::to_array<int64_t>({1, 2, 4, 8, 0, 3, 16, 32, 64, 90});
constexpr size_t kMostInPairs = 4;  // Of the last parameters.
constexpr size_t kMostTrials = 100'000;

std::string MissingFeature(const std::string& error) {
  const size_t at = error.find("target feature");
  return at == std::string::npos ? "" : error.substr(at, error.find(", but", at) - at);
}

// Those that may be integers, the last first.
std::vector<size_t> IntegerPositions(const Wrapper& wrapper) {
  std::vector<size_t> positions;
  for (size_t i = wrapper.declaration->parameters.size(); i-- > 0;) {
    if (wrapper.declaration->parameters[i].may_be_integer) positions.push_back(i);
  }
  return positions;
}

std::vector<Constants> AllAlike(const Wrapper& wrapper, const std::vector<int64_t>& values) {
  const std::vector<size_t> positions = IntegerPositions(wrapper);
  std::vector<Constants> choices(positions.size() > 2 ? values.size() : 0);
  for (const size_t position : positions) {
    for (size_t i = 0; i < choices.size(); ++i) choices[i][position] = values[i];
  }
  return choices;
}

std::vector<Constants> Singles(const Wrapper& wrapper, const std::vector<int64_t>& values) {
  std::vector<Constants> choices;
  for (const int64_t value : values) {
    for (const size_t position : IntegerPositions(wrapper)) choices.push_back({{position, value}});
  }
  return choices;
}

std::vector<Constants> Pairs(const Wrapper& wrapper, const std::vector<int64_t>& values) {
  std::vector<size_t> positions = IntegerPositions(wrapper);
  positions.resize(std::min(positions.size(), kMostInPairs));
  std::vector<Constants> choices;
  for (const Constants& single : Singles(wrapper, values)) {
    for (const int64_t value : values) {
      for (const size_t position : positions) {
        if (position < single.begin()->first) choices.emplace_back(single)[position] = value;
      }
    }
  }
  return choices;
}

using Failing = std::set<Wrapper*>;

// Gives each the first of its choices that compiles, and takes it out of `failing`. So it does with
// one that turns out to need another processor, which no constant helps.
void TryChoices(const WrapperBench& clang, Failing& failing,
                const std::function<std::vector<Constants>(const Wrapper&)>& choices) {
  std::vector<Wrapper> trials;
  std::vector<Wrapper*> owners;
  for (Wrapper* wrapper : failing) {
    for (const Constants& constants : choices(*wrapper)) {
      trials.push_back({wrapper->declaration, constants});
      owners.push_back(wrapper);
    }
  }
  if (trials.empty() || trials.size() > kMostTrials) return;
  const Salvage salvage = clang.Compile(trials, /*is_strict=*/true);
  for (size_t i = 0; i < trials.size() && !salvage.compiled.object.empty(); ++i) {
    const auto error = salvage.broken.find(i);
    if (error != salvage.broken.end()) trials[i].missing_feature = MissingFeature(error->second);
    const bool is_settled = error == salvage.broken.end() || !trials[i].missing_feature.empty();
    if (is_settled && failing.erase(owners[i]) > 0) *owners[i] = trials[i];
  }
}

}  // namespace

void FindConstants(const WrapperBench& clang, const std::vector<int64_t>& preferred,
                   std::vector<Wrapper>& wrappers) {
  std::vector<int64_t> values = preferred;
  values.insert(values.end(), kUsualValues.begin(), kUsualValues.end());
  Failing failing;
  for (Wrapper& wrapper : wrappers) failing.insert(&wrapper);
  TryChoices(clang, failing, [](const auto&) { return std::vector<Constants>(1); });
  // Most take the first value, and are spared the others.
  TryChoices(clang, failing, [&](const auto& each) { return Singles(each, {values[0]}); });
  for (const auto choices : {Singles, Pairs, AllAlike})
    TryChoices(clang, failing, [&](const auto& each) { return choices(each, values); });
}

void AdoptConstants(const WrapperBench& clang, const std::map<std::string, Constants>& wanted,
                    std::vector<Wrapper>& wrappers) {
  Failing differing;
  for (Wrapper& wrapper : wrappers) {
    const Constants& constants = wanted.at(wrapper.declaration->function);
    if (constants != wrapper.constants &&
        constants.rbegin()->first < wrapper.declaration->parameters.size())
      differing.insert(&wrapper);
  }
  TryChoices(clang, differing, [&](const Wrapper& wrapper) {
    return std::vector{wanted.at(wrapper.declaration->function)};
  });
}

}  // namespace passgym::track
