#include "models/code_features.h"

#include <nlohmann/json.hpp>

namespace passgym::models {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionFeatures, code, calls, is_left, family, callers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramFeatures, target, module, functions)

ProgramFeatures ProgramFeatures::Parse(std::string_view text) {
  return nlohmann::json::parse(text);
}

std::string ProgramFeatures::Text() const { return nlohmann::json(*this).dump(); }

}  // namespace passgym::models
