// passgym.toml as `project tune` writes it. It owns only the lines between two marks.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "driver/config.h"
#include "driver/project/members.h"

namespace passgym {

class ConfigFile {
 public:
  // Throws InputError if there is a file that the launcher would refuse, or none can be written.
  ConfigFile(const std::filesystem::path& path, Goal goal);

  // With a choice for each member, and maybe one for all other files. Those that are alike share an
  // entry.
  std::string Text(std::span<const Member> members, std::span<const Choice> choices,
                   const std::optional<Choice>& for_all = {}) const;

  // Without what an earlier run wrote.
  const Config& users() const { return users_; }
  const std::filesystem::path& root() const { return root_; }

 private:
  std::string Entry(const std::vector<std::string>& patterns, const Choice& choice) const;

  Goal goal_;
  std::filesystem::path root_;
  std::string before_;
  std::string after_;
  Config users_;
};

}  // namespace passgym
