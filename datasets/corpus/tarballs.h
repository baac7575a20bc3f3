// Projects' tarballs: found on disk, or fetched through the machine's own apt sources.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "datasets/corpus/project.h"
#include "datasets/long_task.h"

namespace passgym::datasets {

class Tarballs {
 public:
  Tarballs(std::filesystem::path downloads, LongTask& task);

  // A file with the manifest's checksum. A download passes through `scratch`, which must be on the
  // file system of `downloads`. Throws a ToolchainError that says how to provide it by hand.
  std::filesystem::path Get(const CorpusProject& project, const std::filesystem::path& scratch);

 private:
  // These throw Error.
  void Download(const CorpusProject& project, const std::filesystem::path& directory);
  const std::vector<std::string>& OptionsFor(const std::string& release);
  std::string RunApt(const std::vector<std::string>& args, const std::filesystem::path& directory);

  std::string Sha256Of(const std::filesystem::path& file);

  std::filesystem::path downloads_;
  LongTask& task_;
  base::TempDir lists_;  // Private, so that apt needs no root and nothing of the machine's changes.
  std::map<std::string, std::vector<std::string>> options_by_release_;
};

// Unpacks the content of the tarball's top directory.
void Unpack(const std::filesystem::path& tarball, const std::filesystem::path& directory,
            const base::Heartbeat& heartbeat);

}  // namespace passgym::datasets
