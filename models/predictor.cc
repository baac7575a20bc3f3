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

std::optional<Subject> SubjectOf(const plan::Choice& choice) {
  const plan::Decision* decision = choice.decision();
  if (decision == nullptr || choice.is_negated) return std::nullopt;
  if (decision->form == plan::Form::kInlining) return Subject::kCallee;
  if (!decision->Fits(plan::Site::Kind::kModule)) return std::nullopt;
  return decision->Fits(plan::Site::Kind::kFunction) ? Subject::kFunction : Subject::kModule;
}

std::string_view NameOf(Subject subject) {
  constexpr std::array kNames = {"modules", "callees", "functions"};
  return kNames.at(static_cast<size_t>(subject));
}

size_t FeatureCountOf(Subject subject) {
  return kTargetNames.size() +
         (subject == Subject::kModule ? kModuleFeatureCount : kFunctionFeatureCount) +
         (subject == Subject::kCallee ? kCallNames.size() : 0);
}

Held StartOf(const Predictor& predictor, Subject subject) {
  Held held;
  for (const plan::Choice& choice : predictor[subject].choices)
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

std::vector<float> InputOf(const ProgramFeatures& program, Subject subject, const std::string& site,
                           const Held& start, const Held& held) {
  std::vector<float> input;
  input.reserve(FeatureCountOf(subject) + held.size());
  const auto add = [&](const RawFeatures& counts) {
    std::ranges::transform(counts, std::back_inserter(input), Squash);
  };
  add(program.target);
  add(subject == Subject::kModule ? program.module : program.functions.at(site).code);
  if (subject == Subject::kCallee) add(program.functions.at(site).calls);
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
  for (const Subject subject : kSubjects) {
    const auto& [choices, network, least_gain, caution] = predictor[subject];
    for (const plan::Choice& choice : choices) {
      if (SubjectOf(choice) != subject) {
        throw base::InputError(std::format("the table of decisions has no choice {} for {}",
                                           choice.Text(), NameOf(subject)));
      }
      plan::Plan{{}, {{subject == Subject::kModule ? plan::Site() : AnyFunction(), {choice}}}}
          .Validate();
    }
    if (choices.empty()) continue;
    if (network->inputs() != FeatureCountOf(subject) + choices.size() ||
        network->outputs() != 2 * choices.size()) {
      throw base::InputError(
          std::format("the network for {} does not fit its choices", NameOf(subject)));
    }
  }
}

}  // namespace passgym::models
