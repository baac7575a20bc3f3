// Corpus projects, unpacked and compiled on disk. A project's directory appears whole or not at
// all, and never changes afterwards.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "datasets/corpus/project.h"

namespace passgym::datasets {

// Where passgym keeps what it fetches. Throws ToolchainError.
std::filesystem::path CacheDirectory();

struct CachedProject {
  struct Entry {
    std::string name;
    std::string file;  // From `directory`.
    // Whether sets hold it. A file without code, or one that stands for training modules, can only
    // be had by name.
    bool is_member = false;
  };

  std::filesystem::path sources() const { return directory / "sources"; }

  std::filesystem::path directory;
  std::vector<Entry> entries;
};

bool IsCached(const CorpusProject& project);

// Fetches and compiles those that are missing. Other processes may do the same meanwhile.
std::vector<CachedProject> LoadProjects(const std::vector<CorpusProject>& projects);

}  // namespace passgym::datasets
