#include "records/answer_store.h"

#include "service/support/digest.h"

namespace passgym {

AnswerStore::AnswerStore(const std::filesystem::path& path, std::string_view description,
                         int application_id, const nlohmann::json& conditions)
    : database_(
          path,
          {description,
           application_id,
           {"CREATE TABLE answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL) WITHOUT ROWID"}},
          Database::kCreateIfMissing),
      conditions_(JsonText(conditions)) {
  // Waiting for the disk would take as long as a compile. What is written survives a kill anyway.
  database_.Query("PRAGMA journal_mode = WAL");
  database_.Query("PRAGMA synchronous = NORMAL");
}

nlohmann::json AnswerStore::Remember(const nlohmann::json& question,
                                     const std::function<nlohmann::json()>& work) {
  const std::string key = KeyOf(question);
  const auto rows = database_.Query("SELECT answer FROM answers WHERE key = ?", {key});
  if (!rows.empty()) return nlohmann::json::parse(rows.front().at("answer").get<std::string>());
  nlohmann::json answer = work();
  database_.Query("INSERT OR IGNORE INTO answers VALUES (?, ?)", {key, JsonText(answer)});
  return answer;
}

std::string AnswerStore::KeyOf(const nlohmann::json& question) const {
  return Digest::Of(conditions_).Then(JsonText(question)).Hex();
}

}  // namespace passgym
