#include "models/predictor_file.h"

#include <bit>
#include <cstring>
#include <format>

#include <nlohmann/json.hpp>

#include "base/digest.h"
#include "base/errors.h"
#include "base/json_text.h"
#include "models/exact_network.h"
#include "models/predictor.h"

namespace passgym::models {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kLead = "passgym policy ";
constexpr std::string_view kPredictorFormat = "3";

std::string_view TakeUntil(char end, std::string_view& rest) {
  const std::string_view taken = rest.substr(0, rest.find(end));
  rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
  return taken;
}

std::vector<float> TakeNumbers(size_t rows, size_t columns, std::string_view& rest) {
  if (columns == 0 || rows > rest.size() / sizeof(float) / columns)
    throw base::InputError("the policy is malformed");
  std::vector<float> numbers(rows * columns);
  rest.remove_prefix(
      rest.copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(float)));
  return numbers;
}

void PutNumbers(const std::vector<float>& numbers, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float));
}

Predictor::Part TakePart(const nlohmann::json& head, SiteRole role, std::string_view& rest) {
  Predictor::Part part{.choices = plan::ParseChoices(head.at("choices").get<std::string>()),
                       .least_gain = head.at("least_gain"),
                       .caution = head.at("caution")};
  if (part.choices.empty()) return part;
  Normalisation normalisation;
  normalisation.mean = TakeNumbers(1, FeatureCountOf(role), rest);
  normalisation.scale = TakeNumbers(1, FeatureCountOf(role), rest);
  std::vector<Layer> layers;
  size_t inputs = FeatureCountOf(role) + part.choices.size();
  for (const size_t outputs : head.at("widths")) {
    if (inputs > ExactNetwork::kMostInputs) throw base::InputError("a layer is too wide");
    if (!layers.empty()) layers.back().activation = Layer::Activation::kRelu;
    layers.push_back({.weights = TakeNumbers(outputs, std::exchange(inputs, outputs), rest)});
    layers.back().biases = TakeNumbers(1, outputs, rest);
  }
  part.network = std::make_shared<Network>(std::move(normalisation), std::move(layers));
  return part;
}

}  // namespace

bool IsPredictorFile(std::string_view bytes) { return bytes.starts_with(kLead); }

Policy ParsePredictorFile(std::string_view bytes) try {
  if (!IsPredictorFile(bytes)) throw base::InputError("not a policy that predicts");
  std::string_view rest = bytes.substr(kLead.size());
  const std::string_view version = TakeUntil(' ', rest);
  const std::string_view checksum = TakeUntil('\n', rest);
  if (checksum != base::Digest::Of(rest).Hex())
    throw base::InputError("the policy is damaged or cut short");
  if (version != kPredictorFormat) {
    throw base::InputError(std::format("has format version {:.20}; this passgym reads up to {}",
                                       version, kPredictorFormat));
  }
  const auto head = nlohmann::json::parse(TakeUntil('\n', rest));
  if (const int features = head.at("feature_version"); features != kCodeFeatureVersion) {
    throw base::InputError(
        std::format("the policy reads features of version {}; this passgym has version {}",
                    features, kCodeFeatureVersion));
  }
  Predictor predictor{.start = plan::ParseChoices(head.at("start").get<std::string>())};
  for (const SiteRole role : kSiteRoles)
    predictor[role] = TakePart(head.at(NameOf(role)), role, rest);
  CheckPredictor(predictor);
  return {.objective = head.at("objective"),
          .llvm = head.at("llvm"),
          .trained_on = head.at("trained_on"),
          .method = head.at("method"),
          .body = std::move(predictor)};
} catch (const nlohmann::json::exception&) {
  throw base::InputError("the policy is malformed");
}

std::string PredictorFileOf(const Policy& policy) {
  const auto& predictor = std::get<Predictor>(policy.body);
  nlohmann::ordered_json head = {
      {"objective", policy.objective},          {"llvm", policy.llvm},
      {"trained_on", policy.trained_on},        {"method", policy.method},
      {"feature_version", kCodeFeatureVersion}, {"start", plan::ChoicesText(predictor.start)}};
  std::string numbers;
  for (const SiteRole role : kSiteRoles) {
    const auto& [choices, network, least_gain, caution] = predictor[role];
    nlohmann::ordered_json& part = head[NameOf(role)];
    part = {
        {"choices", plan::ChoicesText(choices)}, {"least_gain", least_gain}, {"caution", caution}};
    if (choices.empty()) continue;
    PutNumbers(network->normalisation().mean, numbers);
    PutNumbers(network->normalisation().scale, numbers);
    for (const Layer& layer : network->layers()) {
      part["widths"].push_back(layer.outputs());
      PutNumbers(layer.weights, numbers);
      PutNumbers(layer.biases, numbers);
    }
  }
  const std::string rest = base::JsonText(head) + '\n' + numbers;
  return std::format("{}{} {}\n{}", kLead, kPredictorFormat, base::Digest::Of(rest).Hex(), rest);
}

}  // namespace passgym::models
