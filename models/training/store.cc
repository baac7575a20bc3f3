#include "models/training/store.h"

#include "service/support/digest.h"

namespace passgym {
namespace {

Schema StoreSchema() {
  return {.description = "a store of passgym train",
          .application_id = 0x70677472,  // "pgtr"
          .upgrades = {
              "CREATE TABLE answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL) WITHOUT ROWID"}};
}

}  // namespace

TrainingStore::TrainingStore(const std::filesystem::path& path, const nlohmann::json& conditions)
    : database_(path, StoreSchema(), Database::kCreateIfMissing),
      conditions_(JsonText(conditions)) {
  // Waiting for the disk would take as long as a compile. What is written survives a kill anyway.
  database_.Query("PRAGMA journal_mode = WAL");
  database_.Query("PRAGMA synchronous = NORMAL");
}

nlohmann::json TrainingStore::Remember(const nlohmann::json& question,
                                       const std::function<nlohmann::json()>& work) {
  const std::string key = KeyOf(question);
  const auto rows = database_.Query("SELECT answer FROM answers WHERE key = ?", {key});
  if (!rows.empty()) return nlohmann::json::parse(rows.front().at("answer").get<std::string>());
  nlohmann::json answer = work();
  database_.Query("INSERT OR IGNORE INTO answers VALUES (?, ?)", {key, JsonText(answer)});
  return answer;
}

std::string TrainingStore::KeyOf(const nlohmann::json& question) const {
  return Digest::Of(conditions_).Then(JsonText(question)).Hex();
}

}  // namespace passgym
