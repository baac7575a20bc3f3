// Real code by name: the built-in corpus, and projects that users' own corpus manifests describe.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/corpus/project.h"
#include "datasets/summary.h"
#include "service/api/program.h"

namespace passgym::datasets {

inline constexpr std::string_view kCorpusDataset = "corpus-v0";

std::vector<DatasetSummary> CorpusDatasets();

// A set of programs, or one of them. Making one fetches nothing.
class CorpusName {
 public:
  // From what follows corpus-v0: nothing, a split, `reference`, PROJECT, or PROJECT/PROGRAM.
  static CorpusName BuiltIn(const std::vector<std::string>& parts);

  // From MANIFEST or MANIFEST/PROGRAM. Empty if the path starts with no corpus manifest.
  static std::optional<CorpusName> FromPath(const std::filesystem::path& path);

  // `flags` come after the project's own.
  std::vector<service::Program> Programs(const std::vector<std::string>& flags) const;

  // Refuses a set.
  service::Program FindProgram(const std::vector<std::string>& flags) const;

 private:
  std::string text_;
  std::vector<CorpusProject> projects_;
  std::string program_;  // Empty for a set.
  bool is_reference_ = false;
};

}  // namespace passgym::datasets
