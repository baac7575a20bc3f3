#include "base/answer_store.h"

#include "base/digest.h"
#include "base/json_text.h"

namespace passgym::base {

AnswerStore::AnswerStore(const std::filesystem::path& path, std::string_view description,
                         int application_id, const nlohmann::json& conditions)
    : database_(
          path,
          {description,
           application_id,
           {"CREATE TABLE answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL) WITHOUT ROWID"}},
          Database::kCreateIfMissing),
      conditions_(JsonText(conditions)) {
  // Not a write-ahead log, whose shared memory does not work on a network file system.
  database_.Query("PRAGMA journal_mode = DELETE");
  database_.Query("PRAGMA synchronous = NORMAL");
}

std::optional<nlohmann::json> AnswerStore::Find(const nlohmann::json& question) {
  const auto rows = database_.Query("SELECT answer FROM answers WHERE key = ?", {KeyOf(question)});
  if (rows.empty()) return std::nullopt;
  // An answer that is damaged is worked out again.
  auto answer = nlohmann::json::parse(rows.front().at("answer").get<std::string>(), nullptr, false);
  return answer.is_discarded() ? std::nullopt : std::optional(std::move(answer));
}

nlohmann::json AnswerStore::Remember(const nlohmann::json& question,
                                     const std::function<nlohmann::json()>& work) {
  if (std::optional<nlohmann::json> known = Find(question)) return *std::move(known);
  nlohmann::json answer = work();
  database_.Query(
      "INSERT INTO answers VALUES (?, ?) ON CONFLICT DO UPDATE SET answer = excluded.answer"
      " WHERE NOT json_valid(answer)",
      {KeyOf(question), JsonText(answer)});
  return answer;
}

void AnswerStore::Forget(const nlohmann::json& question) {
  database_.Query("DELETE FROM answers WHERE key = ?", {KeyOf(question)});
}

std::string AnswerStore::KeyOf(const nlohmann::json& question) const {
  return Digest::Of(conditions_).Then(JsonText(question)).Hex();
}

}  // namespace passgym::base
