// Real code by name: the built-in corpus, and projects that users' own corpus manifests describe.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/corpus/project.h"
#include "datasets/summary.h"
#include "service/api/program.h"

namespace passgym::datasets {

// Each has the projects of the one before it.
inline constexpr std::array<std::string_view, 2> kCorpusDatasets = {"corpus-v0", "corpus-v1"};

std::vector<DatasetSummary> CorpusDatasets();

// A set of programs, or one of them. Making one fetches nothing.
class CorpusName {
 public:
  // From the corpus's name and what follows: nothing, a split, `reference`, PROJECT, or
  // PROJECT/PROGRAM. In corpus-v1 the last part may end in @SETTING.
  static CorpusName BuiltIn(std::vector<std::string> parts);

  // From MANIFEST or MANIFEST/PROGRAM, which may end in @SETTING too. Empty if the path starts with
  // no corpus manifest.
  static std::optional<CorpusName> FromPath(const std::filesystem::path& given);

  // `flags` come after the project's own.
  std::vector<service::Program> Programs(const std::vector<std::string>& flags) const;

  // Refuses a set.
  service::Program FindProgram(const std::vector<std::string>& flags) const;

 private:
  std::string text_;
  std::vector<CorpusProject> projects_;
  std::string program_;  // Empty for a set.
  int version_ = 0;
  std::string setting_;
  bool is_reference_ = false;
};

}  // namespace passgym::datasets
