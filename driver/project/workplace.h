// Where a run of `project tune` takes its members from, and puts its files.
#pragma once

#include <filesystem>

#include "base/answer_store.h"
#include "driver/project/options.h"

namespace passgym::driver {

struct Workplace {
  enum class Kind { kDatabase, kCapture, kPrograms };

  // Makes the work directory, and keeps other runs out of it and the trees. Gives a Makefile's
  // options their --build. Throws InputError, also for options that do not go together.
  explicit Workplace(ProjectOptions& options);

  // Whether a path with no links in it lies in one of the trees.
  bool Contains(const std::filesystem::path& path) const;

  Kind kind = Kind::kPrograms;
  bool is_cargo = false;  // Its build links through the launcher, and compiles nothing with it.
  std::filesystem::path directory = ".";  // For the user's commands.
  std::filesystem::path database;         // Empty unless it is of that kind.
  // What the build may change: `directory`, and the database's own. Empty without a build.
  std::vector<std::filesystem::path> trees;
  std::filesystem::path config;
  std::filesystem::path report;
  std::filesystem::path work;   // Absolute.
  std::vector<base::Fd> locks;  // At most three.
  std::vector<base::Fd>
      shared_locks;  // Of the directories above, whose builds may include this one.
};

// The answers in the `work` directory that were found under these conditions.
base::AnswerStore OpenProjectStore(const std::filesystem::path& work,
                                   const nlohmann::json& conditions);

}  // namespace passgym::driver
