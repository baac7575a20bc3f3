#include "search/report.h"

#include <cmath>

#include <nlohmann/json.hpp>

namespace passgym {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

Json Number(double value) {
  return value == std::floor(value) ? Json(static_cast<int64_t>(value)) : Json(value);
}

}  // namespace

std::string Report::ToJson() const {
  Json rejected = Json::array();
  for (const Failure& failure : failures) {
    rejected.push_back({{"kind", failure.KindName()},
                        {"message", failure.message},
                        {"step", failure.step},
                        {"reproducer", failure.reproducer}});
  }
  const Json json = {{"format_version", kFormatVersion},
                     {"program", program},
                     {"objective", objective->name},
                     {"baseline", Number(baseline)},
                     {"cost", Number(cost)},
                     {"saving", Saving()},
                     {"actions", actions},
                     {"passes", passes},
                     {"opt_args", opt_args},
                     {"codegen_args", codegen_args},
                     {"command", command},
                     {"evaluations", evaluations},
                     {"checked", checked},
                     {"interrupted", interrupted},
                     {"llvm", llvm},
                     {"notes", notes},
                     {"failures", rejected}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace passgym
