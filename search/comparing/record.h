// The structs of results.h as objects by field name: the one form that the store, CSV and JSON
// share.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "search/comparing/results.h"

namespace passgym::search {

using Record = nlohmann::ordered_json;

Record ToRecord(const Settings& settings);
Record ToRecord(const Run& run);
Record ToRecord(const Standing& standing);

// A value that is not text may also come as text that spells it in JSON, as in a CSV cell. These
// throw InputError, which starts with `where`.
Settings SettingsFrom(const nlohmann::json& record, const std::string& where);
Run RunFrom(const nlohmann::json& record, const std::string& where);
Standing StandingFrom(const nlohmann::json& record, const std::string& where);
int FormatVersionFrom(const nlohmann::json& record, const std::string& where);

// As it stands in a CSV cell.
std::string CellText(const Record& value);

// Such as "budget 200, not 1000", for each field in which `these` are not `those`.
std::string Differences(const Settings& these, const Settings& those);

}  // namespace passgym::search
