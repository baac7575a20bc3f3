#include "env/step_forecast.h"

#include <algorithm>

namespace passgym::env {
namespace {

constexpr double kOverheadInInstructions = 200;
constexpr int kSamplesRemembered = 32;

double Weight(int64_t instructions) {
  return static_cast<double>(instructions) + kOverheadInInstructions;
}

}  // namespace

base::Seconds StepForecast::Expected(int action, int64_t instructions) const {
  return rates_[action].per_instruction * Weight(instructions);
}

void StepForecast::Learn(int action, int64_t instructions, base::Seconds taken) {
  Rate& rate = rates_[action];
  rate.samples = std::min(rate.samples + 1, kSamplesRemembered);
  rate.per_instruction += (taken / Weight(instructions) - rate.per_instruction) / rate.samples;
}

}  // namespace passgym::env
