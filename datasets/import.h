// Makes a dataset of the user's own build: a directory with a manifest for each compiled file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace passgym::datasets {

struct ImportReport {
  size_t programs = 0;
  std::vector<std::string> skipped;  // Each is an entry's file, and the reason.
  std::vector<std::string> dropped_flags;
};

// `output` must be absent or empty, and stays so if no entry gives a program or anything is thrown.
ImportReport ImportBuild(const std::filesystem::path& compile_commands,
                         const std::filesystem::path& output);

}  // namespace passgym::datasets
