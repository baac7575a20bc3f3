#include "search/comparing/record.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <format>
#include <limits>

#include "base/database.h"
#include "base/json_text.h"
#include "base/text.h"
#include "env/objective.h"

namespace passgym::search {
namespace {

using nlohmann::json;

// Every whole number below this is a double.
constexpr double kExactLimit = 0x1p53;

bool IsWhole(double value) { return value == std::floor(value) && std::abs(value) < kExactLimit; }

Record Encode(const auto& value) { return value; }

Record Encode(double value) {
  return IsWhole(value) ? Record(static_cast<int64_t>(value)) : Record(value);
}

template <typename Value>
Record Encode(const std::optional<Value>& value) {
  return value ? Encode(*value) : Record();
}

Record Encode(const std::vector<CurvePoint>& curve) {
  Record points = Record::array();
  for (const auto& [evaluations, seconds, cost] : curve) {
    points.push_back({evaluations, Encode(seconds), Encode(cost)});
  }
  return points;
}

template <typename Struct>
Record EncodeFields(const Struct& value) {
  Record record;
  Struct::Fields(value, [&](const char* name, const auto& field) { record[name] = Encode(field); });
  return record;
}

void Expect(bool holds, const char* what) {
  if (!holds) throw base::InputError(std::string("should be ") + what);
}

void Decode(const json& value, std::string& text) {
  Expect(value.is_string(), "text");
  text = value;
}

void Decode(const json& value, bool& flag) {
  Expect(value.is_boolean() || value == 0 || value == 1, "true or false");
  flag = value == true || value == 1;
}

void Decode(const json& value, double& number) {
  Expect(value.is_number() && std::isfinite(value.get<double>()), "a number");
  number = value;
}

template <std::signed_integral Whole>
void Decode(const json& value, Whole& whole) {
  const double number = value.is_number() ? value.get<double>() : -1;
  Expect(IsWhole(number) && number >= 0 &&
             number <= static_cast<double>(std::numeric_limits<Whole>::max()),
         "a whole number from 0 up");
  whole = static_cast<Whole>(number);
}

void Decode(const json& value, CurvePoint& point) {
  Expect(value.is_array() && value.size() == 3, "a list of [evaluations, seconds, cost]");
  Decode(value[0], point.evaluations);
  Decode(value[1], point.seconds);
  Decode(value[2], point.cost);
}

template <typename Value>
void Decode(const json& value, std::optional<Value>& maybe) {
  if (!value.is_null()) Decode(value, maybe.emplace());
}

template <typename Item>
void Decode(const json& value, std::vector<Item>& items) {
  Expect(value.is_array(), "a list in JSON");
  for (const json& item : value) Decode(item, items.emplace_back());
}

// Spreadsheets write TRUE, and pandas True.
json ParseCell(std::string_view cell) {
  cell = base::Trim(cell);
  if (cell.empty()) return nullptr;
  return json::parse(cell.starts_with('[') ? std::string(cell) : base::Lowercase(cell), nullptr,
                     false);
}

template <typename Field>
void DecodeField(const json& record, const char* name, Field& field, const std::string& where) {
  const auto value = record.find(name);
  if (value == record.end())
    throw base::InputError(std::format("{}: '{}' is missing", where, name));
  try {
    if (value->is_string() && !std::same_as<Field, std::string>) {
      Decode(ParseCell(value->get_ref<const std::string&>()), field);
    } else {
      Decode(*value, field);
    }
  } catch (const base::InputError& error) {
    throw base::InputError(std::format("{}: '{}' {}", where, name, error.what()));
  }
}

template <typename Struct>
Struct DecodeFields(const json& record, const std::string& where) {
  Struct value;
  Struct::Fields(value,
                 [&](const char* name, auto& field) { DecodeField(record, name, field, where); });
  return value;
}

}  // namespace

Record ToRecord(const Settings& settings) { return EncodeFields(settings); }
Record ToRecord(const Run& run) { return EncodeFields(run); }
Record ToRecord(const Standing& standing) { return EncodeFields(standing); }

Settings SettingsFrom(const json& record, const std::string& where) {
  auto settings = DecodeFields<Settings>(record, where);
  if (!settings.budget && !settings.time) {
    throw base::InputError(where + ": there is neither a budget nor a time");
  }
  settings.objective = env::FindObjective(base::Trim(settings.objective)).name;
  return settings;
}

Run RunFrom(const json& record, const std::string& where) {
  auto run = DecodeFields<Run>(record, where);
  if (!run.Failed() && !(run.baseline && run.cost && run.saving)) {
    throw base::InputError(where +
                           ": a run without an error needs a baseline, a cost and a saving");
  }
  return run;
}

Standing StandingFrom(const json& record, const std::string& where) {
  return DecodeFields<Standing>(record, where);
}

int FormatVersionFrom(const json& record, const std::string& where) {
  int version = 0;
  DecodeField(record, "format_version", version, where);
  return version;
}

std::string CellText(const Record& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : base::JsonText(value);
}

std::string Differences(const Settings& these, const Settings& those) {
  const Record ours = ToRecord(these);
  const Record theirs = ToRecord(those);
  const auto shown = [](const Record& value) {
    return CellText(value).empty() ? "none" : CellText(value);
  };
  std::vector<std::string> differences;
  for (const auto& [name, value] : ours.items()) {
    if (value == theirs[name]) continue;
    differences.push_back(std::format("{} {}, not {}", name, shown(value), shown(theirs[name])));
  }
  return base::Join(differences, "; ");
}

}  // namespace passgym::search
