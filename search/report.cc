#include "search/report.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "search/follow_policy.h"

namespace passgym::search {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

Json Number(double value) {
  return value == std::floor(value) ? Json(static_cast<int64_t>(value)) : Json(value);
}

Json Interval(const service::Speedup& speedup) { return {speedup.low, speedup.high}; }

}  // namespace

void Report::NotePolicy(const models::Policy& asked) {
  policy = asked.name;
  if (const std::string warning = LlvmWarning(asked, llvm); !warning.empty())
    notes.push_back(warning);
}

nlohmann::ordered_json ToJson(const std::optional<service::BytesByKind>& bytes) {
  if (!bytes) return {};
  nlohmann::ordered_json kinds = {{"code", bytes->code},
                                  {"constants", bytes->constants},
                                  {"data", bytes->data},
                                  {"unwind", bytes->unwind},
                                  {"zeroed", bytes->zeroed}};
  if (bytes->gzipped) kinds["gzipped"] = *bytes->gzipped;
  return kinds;
}

std::string Report::ToJson() const {
  Json rejected = Json::array();
  for (const service::Failure& failure : failures) {
    rejected.push_back({{"kind", failure.KindName()},
                        {"message", failure.message},
                        {"step", failure.step},
                        {"reproducer", failure.reproducer}});
  }
  Json by_case = Json::array();
  for (const auto& [name, each] : cases) {
    by_case.push_back({{"case", name},
                       {"baseline", each.seconds.baseline},
                       {"cost", each.seconds.candidate},
                       {"speedup", each.value()},
                       {"speedup_interval", Interval(each)}});
  }
  const Json json = {{"format_version", kFormatVersion},
                     {"program", program},
                     {"objective", objective->name},
                     {"baseline", is_measured ? Number(baseline) : Json()},
                     {"cost", is_measured ? Number(cost) : Json()},
                     {"saving", is_measured ? Json(Saving()) : Json()},
                     {"baseline_bytes", search::ToJson(baseline_bytes)},
                     {"bytes", search::ToJson(bytes)},
                     {"functions", is_linked ? search::ToJson(functions) : Json()},
                     {"speedup", speedup ? Json(speedup->value()) : Json()},
                     {"speedup_interval", speedup ? Interval(*speedup) : Json()},
                     {"cases", by_case},
                     {"plan", plan::ToJson(plan)},
                     {"actions", actions},
                     {"passes", passes},
                     {"opt_args", opt_args},
                     {"codegen_args", codegen_args},
                     {"command", command},
                     {"evaluations", evaluations},
                     {"reference", reference},
                     {"checked", checked},
                     {"check", check},
                     {"tolerance", tolerance ? Json(*tolerance) : Json()},
                     {"interrupted", interrupted},
                     {"llvm", llvm},
                     {"policy", policy.empty() ? Json() : Json(policy)},
                     {"notes", notes},
                     {"remarks", remarks},
                     {"failures", rejected}};
  return base::JsonText(json, 2);
}

}  // namespace passgym::search
