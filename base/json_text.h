#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace passgym::base {

// On one line, unless it is given an indent. Bytes that are not UTF-8 are replaced.
inline std::string JsonText(const nlohmann::ordered_json& value, int indent = -1) {
  return value.dump(indent, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

inline bool IsUtf8(const std::string& text) {
  return nlohmann::json::parse(JsonText(text)) == text;
}

}  // namespace passgym::base
