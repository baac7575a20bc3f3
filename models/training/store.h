// Keeps each result of a training's compiles as it comes, so that a kill loses none. Threads may
// share it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "records/database.h"

namespace passgym {

class TrainingStore {
 public:
  // Results count only under the same `conditions`. Throws InputError.
  TrainingStore(const std::filesystem::path& path, const nlohmann::json& conditions);

  // The stored answer to the question, or else what `work` gives, which is then stored.
  nlohmann::json Remember(const nlohmann::json& question,
                          const std::function<nlohmann::json()>& work);

  // Stands for the question under the conditions.
  std::string KeyOf(const nlohmann::json& question) const;

 private:
  Database database_;
  std::string conditions_;
};

}  // namespace passgym
