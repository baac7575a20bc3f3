#include "plan/plan_json.h"

#include <charconv>
#include <format>
#include <set>

#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "plan/lowering.h"
#include "plan/safe_passes.h"

namespace passgym::plan {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kDeepestJson = 32;

// A list of words, or one text with spaces between them.
std::vector<std::string> WordsOf(const Json& json, std::string_view what) {
  if (json.is_string()) return SplitSteps(json.get<std::string>());
  if (!json.is_array() || !std::ranges::all_of(json, &Json::is_string))
    throw base::InputError(std::format("{} of a plan must be a list of strings", what));
  std::vector<std::string> words;
  for (const Json& item : json) base::Append(words, SplitSteps(item.get<std::string>()));
  return words;
}

void ReadChoices(const Site& site, const Json& json, Plan& plan) {
  for (const std::string& word : WordsOf(json, "the choices"))
    plan.Append(site, Choice::Parse(word));
}

// Ordered JSON looks keys up one by one, which is too slow for a plan with many sites.
Json ParseJson(std::string_view text) try {
  std::vector<std::set<std::string>> keys(kDeepestJson + 2);  // Of the open objects, by depth.
  if (text.find('\0') != text.npos) throw base::InputError("not UTF-8 text");
  return Json(nlohmann::json::parse(text, [&](int depth, auto event, const auto& value) {
    if (depth > kDeepestJson) throw base::InputError("not a plan: it is nested too deeply");
    if (event == nlohmann::json::parse_event_t::object_start) keys[depth + 1].clear();
    if (event == nlohmann::json::parse_event_t::key &&
        !keys[depth].insert(value.template get<std::string>()).second)
      throw base::InputError(std::format("the key {:.100} stands twice", value.dump()));
    return true;
  }));
} catch (const Json::exception& error) {
  throw base::InputError(std::format("not JSON: {:.300}", error.what()));
}

}  // namespace

Json ToJson(const Plan& plan) {
  Json json = {{"format_version", kPlanFormatVersion},
               {"opening", plan.opening},
               {"module", Json::array()},
               {"sites", Json::object()}};
  for (const auto& [site, made] : plan.choices) {
    Json words;
    for (const Choice& choice : made) words.push_back(choice.Text());
    if (site == Site()) {
      json["module"] = std::move(words);
    } else {
      json["sites"].get_ref<Json::object_t&>().emplace_back(site.Name(), std::move(words));
    }
  }
  return json;
}

Plan PlanFromJson(const Json& json) {
  if (!json.is_object()) throw base::InputError("a plan must be a JSON object");
  const Json version = json.value("format_version", Json(kPlanFormatVersion));
  if (!version.is_number_integer() || version < 1 || version > kPlanFormatVersion) {
    throw base::InputError(
        std::format("the plan has format version {:.40}; this passgym reads up to {}",
                    base::JsonText(version), kPlanFormatVersion));
  }
  Plan plan = Plan::Baseline();
  for (const auto& [key, value] : json.items()) {
    if (key == "opening") {
      plan.opening = WordsOf(value, "the opening");
    } else if (key == "module") {
      ReadChoices({}, value, plan);
    } else if (key == "sites") {
      if (!value.is_object()) throw base::InputError("the sites of a plan must be an object");
      for (const auto& [name, words] : value.items()) ReadChoices(Site::Parse(name), words, plan);
    } else if (key != "format_version" && key != "replay") {
      throw base::InputError(std::format(
          "a plan has no key '{:.100}'; choose from format_version, opening, module, sites", key));
    }
  }
  for (std::string& step : plan.opening) {
    if (const Alternative* alternative = FindAlternative(step)) step = alternative->name;
  }
  plan.Validate();
  return plan;
}

Plan ParsePlan(std::string_view text) {
  const Json json = ParseJson(text);
  return PlanFromJson(json.contains("plan") ? json["plan"] : json);
}

void to_json(nlohmann::json& json, const Plan& plan) { json = ToJson(plan); }
void from_json(const nlohmann::json& json, Plan& plan) { plan = PlanFromJson(Json(json)); }

Replay Replay::Parse(std::string_view text) try {
  const Json json = ParseJson(text);
  const Plan plan = PlanFromJson(json);
  if (!json.contains("replay"))
    throw base::InputError(
        "the plan is not bound to a program; `passgym apply --plan FILE -o OUTPUT` writes one that "
        "is");
  const Json& rest = json["replay"];
  for (const auto& [key, pass] :
       {std::pair("opening_guard", kProtectPass), {"closing_guard", kConformPass}}) {
    const std::string guard = rest.at(key);
    if (!guard.empty() &&
        (guard.substr(0, guard.find('<')) != pass || guard.find_first_of(",()") != guard.npos))
      throw base::InputError(std::format("the plan's {} is not {}", key, pass));
  }
  return {plan, rest.at("definitions").get<decltype(definitions)>(), rest.at("opening_guard"),
          rest.at("closing_guard")};
} catch (const Json::exception& error) {
  throw base::InputError(std::format("the plan's replay is malformed: {:.300}", error.what()));
}

std::string Replay::Text() const {
  Json json = ToJson(plan);
  json["replay"] = {{"definitions", definitions},
                    {"opening_guard", opening_guard},
                    {"closing_guard", closing_guard}};
  return base::JsonText(json, 2) + "\n";
}

Pipeline Replay::Lower() const {
  Pipeline pipeline = plan::Lower(plan, [&](std::string_view name) {
                        const auto found = definitions.find(name);
                        return found != definitions.end() ? found->second : "";
                      }).pipeline;
  if (!opening_guard.empty()) pipeline.steps.insert(pipeline.steps.begin(), opening_guard);
  if (!closing_guard.empty()) pipeline.steps.push_back(closing_guard);
  return pipeline;
}

std::string PlanPass(std::string_view path) {
  return std::format("{}<{}>", kPlanPass, PlanPassParameter(path));
}

std::string PlanPassParameter(std::string_view path) {
  std::string parameter;
  for (const char c : path)
    parameter += std::string_view("%(),<>").find(c) == path.npos ? std::string(1, c)
                                                                 : std::format("%{:02X}", c);
  return parameter;
}

std::string PathInPlanPass(std::string_view parameter) {
  std::string path;
  for (size_t i = 0; i < parameter.size(); ++i) {
    unsigned char code = 0;
    const char* digits = parameter.data() + i + 1;
    const bool is_escape = parameter[i] == '%' && i + 2 < parameter.size() &&
                           std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    path += is_escape ? static_cast<char>(code) : parameter[i];
    if (is_escape) i += 2;
  }
  return path;
}

}  // namespace passgym::plan
