// Where a run of `project tune` takes its members from, and puts its files.
#pragma once

#include <filesystem>

#include "driver/project/options.h"
#include "records/answer_store.h"

namespace passgym {

struct Workplace {
  enum class Kind { kDatabase, kCapture, kPrograms };

  // Makes the work directory and keeps other runs out of it. Throws InputError, also for options
  // that do not go together.
  explicit Workplace(const ProjectOptions& options);

  Kind kind = Kind::kPrograms;
  std::filesystem::path directory = ".";  // For the user's commands.
  std::filesystem::path database;         // To read, or to capture into.
  std::filesystem::path config;
  std::filesystem::path report;
  std::filesystem::path work;  // Absolute.
  Fd lock;
};

// The answers in the `work` directory that were found under these conditions.
AnswerStore OpenProjectStore(const std::filesystem::path& work, const nlohmann::json& conditions);

}  // namespace passgym
