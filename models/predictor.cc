#include "models/predictor.h"

#include <cmath>
#include <format>

#include "base/errors.h"
#include "models/exact_network.h"

namespace passgym::models {
namespace {

// A logarithm that is straight between powers of two, and so needs no maths library.
float Squash(int count) {
  int exponent = 0;
  const float fraction = std::frexp(static_cast<float>(count + 1), &exponent);
  return static_cast<float>(exponent - 2) + (fraction + fraction);
}

}  // namespace

std::optional<SiteRole> RoleOf(const plan::Choice& choice) {
  const plan::Decision* decision = choice.decision();
  if (decision == nullptr || choice.is_negated) return std::nullopt;
  if (decision->form == plan::Form::kInlining) return SiteRole::kCallee;
  if (!decision->Fits(plan::Site::Kind::kModule)) return std::nullopt;
  return decision->Fits(plan::Site::Kind::kFunction) ? SiteRole::kFunction : SiteRole::kModule;
}

std::string_view NameOf(SiteRole role) {
  constexpr std::array kNames = {"modules", "callees", "functions"};
  return kNames.at(static_cast<size_t>(role));
}

size_t FeatureCountOf(SiteRole role) {
  return kTargetNames.size() +
         (role == SiteRole::kModule ? kModuleFeatureCount : kFunctionFeatureCount) +
         (role == SiteRole::kCallee ? kCallNames.size() : 0);
}

Held StartOf(const Predictor& predictor, SiteRole role) {
  Held held;
  for (const plan::Choice& choice : predictor[role].choices)
    held.push_back(std::ranges::count(predictor.start, choice) > 0);
  return held;
}

void Flip(const plan::Choices& choices, size_t choice, Held& held) {
  const bool makes = !held[choice];
  const plan::Decision* decision = choices[choice].decision();
  for (size_t other = 0; decision->IsExclusive() && other < held.size(); ++other) {
    if (held[other] && choices[other].decision() == decision) held[other] = false;
  }
  held[choice] = makes;
}

std::vector<float> InputOf(const ProgramFeatures& program, SiteRole role, const std::string& site,
                           const Held& start, const Held& held) {
  std::vector<float> input;
  input.reserve(FeatureCountOf(role) + held.size());
  const auto add = [&](const RawFeatures& counts) {
    std::ranges::transform(counts, std::back_inserter(input), Squash);
  };
  add(program.target);
  add(role == SiteRole::kModule ? program.module : program.functions.at(site).code);
  if (role == SiteRole::kCallee) add(program.functions.at(site).calls);
  for (size_t i = 0; i < held.size(); ++i) input.push_back(held[i] != start[i] ? 1 : 0);
  return input;
}

double BytesOfUnit(const FunctionFeatures& function) {
  constexpr double kOverhead = 16;
  return std::sqrt(kOverhead + function.code.at(FeatureCounts::Slot("Instructions").index));
}

void CheckPredictor(const Predictor& predictor) {
  plan::Plan{{}, {{{}, predictor.start}}}.Validate();
  for (const plan::Choice& choice : predictor.start) {
    if (choice.decision() == nullptr)
      throw base::InputError(std::format("the table of decisions lacks {}", choice.Text()));
  }
  for (const SiteRole role : kSiteRoles) {
    const auto& [choices, network, least_gain, caution] = predictor[role];
    for (const plan::Choice& choice : choices) {
      if (RoleOf(choice) != role) {
        throw base::InputError(std::format("the table of decisions has no choice {} for {}",
                                           choice.Text(), NameOf(role)));
      }
      plan::Plan{{}, {{role == SiteRole::kModule ? plan::Site() : AnyFunction(), {choice}}}}
          .Validate();
    }
    if (choices.empty()) continue;
    if (network->inputs() != FeatureCountOf(role) + choices.size() ||
        network->outputs() != 2 * choices.size()) {
      throw base::InputError(
          std::format("the network for {} does not fit its choices", NameOf(role)));
    }
  }
}

}  // namespace passgym::models
