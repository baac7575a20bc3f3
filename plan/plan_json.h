// A plan as JSON, and the file from which the plugin replays one. docs/plans.md has the formats.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "plan/pipeline.h"
#include "plan/plan.h"

namespace passgym::plan {

inline constexpr int kPlanFormatVersion = 1;
inline constexpr size_t kMaxPlanBytes = size_t{64} << 20;

nlohmann::ordered_json ToJson(const Plan& plan);

// These validate it, and throw InputError. The text may also be a whole report of `tune`.
Plan PlanFromJson(const nlohmann::ordered_json& json);
Plan ParsePlan(std::string_view text);

// So that a plan can be a part of other JSON.
// NOLINTBEGIN(readability-identifier-naming)
void to_json(nlohmann::json& json, const Plan& plan);
void from_json(const nlohmann::json& json, Plan& plan);
// NOLINTEND(readability-identifier-naming)

// A plan with all that lowering it takes from one program.
struct Replay {
  // Throws InputError.
  static Replay Parse(std::string_view text);

  // The plan's JSON, with one more key.
  std::string Text() const;

  // With the guards.
  Pipeline Lower() const;

  Plan plan;
  std::map<std::string, std::string, std::less<>> definitions;
  std::string opening_guard;  // Either may be empty.
  std::string closing_guard;
};

// The plugin's pass that runs the Replay in a file, and the reverse.
inline constexpr std::string_view kPlanPass = "passgym-plan";
std::string PlanPass(std::string_view path);
std::string PlanPassParameter(std::string_view path);
std::string PathInPlanPass(std::string_view parameter);

}  // namespace passgym::plan
