#include "plan/predict_request.h"

#include "base/text.h"
#include "plan/function_names.h"
#include "plan/plan_json.h"

namespace passgym::plan {
namespace {

// As PathInPlanPass reads it.
std::string PercentEncoded(std::string_view path) {
  std::string text;
  for (const char c : path)
    text += IsPlainInName(c) || c == '/' || c == '-'
                ? std::string(1, c)
                : std::format("%{:02X}", static_cast<unsigned char>(c));
  return text;
}

}  // namespace

std::optional<PredictRequest> PredictRequest::Parse(std::string_view text) {
  const std::vector<std::string> parts = base::Split(text, ':');
  if (parts.size() != 4) return std::nullopt;
  return PredictRequest{parts[0], base::Split(parts[1], '+'), parts[2], PathInPlanPass(parts[3])};
}

std::string PredictRequest::Text() const {
  return base::Join({level, base::Join(flags, "+"), revision, PercentEncoded(policy)}, ":");
}

}  // namespace passgym::plan
