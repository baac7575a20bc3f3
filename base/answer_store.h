// Keeps each result of long work as it comes, so that a kill loses none. Threads may share it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/database.h"

namespace passgym::base {

class AnswerStore {
 public:
  // Results count only under the same `conditions`. `description` and `application_id` are as in a
  // Schema. Throws InputError.
  AnswerStore(const std::filesystem::path& path, std::string_view description, int application_id,
              const nlohmann::json& conditions);

  // The stored answer to the question, or else what `work` gives, which is then stored.
  nlohmann::json Remember(const nlohmann::json& question,
                          const std::function<nlohmann::json()>& work);

  // Stands for the question under the conditions.
  std::string KeyOf(const nlohmann::json& question) const;

  std::optional<nlohmann::json> Find(const nlohmann::json& question);
  void Forget(const nlohmann::json& question);

 private:
  Database database_;
  std::string conditions_;
};

}  // namespace passgym::base
