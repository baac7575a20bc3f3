// A corpus manifest: where one project's sources come from, and how they compile.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "base/toml_field.h"

namespace passgym::datasets {

enum class CorpusSplit { kTrain, kValidation, kTest };

struct CorpusProject {
  struct Header {
    std::string path;
    std::string text;
  };

  // Throws InputError, naming the line.
  static CorpusProject Read(const std::filesystem::path& manifest);

  // Whether `files` names the root of a Rust crate.
  bool IsCrate() const { return !files.empty() && files.front().Text().ends_with(".rs"); }

  std::string name;  // Of its Debian source package, if it has one.
  std::string version;
  std::string release;  // The Debian release that has the package; empty if none does.
  std::string tarball;
  std::string sha256;
  std::string licence;
  CorpusSplit split = CorpusSplit::kTest;

  // Paths start inside the tarball's top directory.
  std::vector<base::TomlField> files;  // Patterns.
  std::vector<base::TomlField> exclude;
  std::vector<base::TomlField> hosted;  // The C files that need an operating system.
  std::vector<std::string> flags;       // For rustc, if it is a crate.
  std::vector<Header> headers;

  std::vector<std::string> reference;  // Names of programs.
  std::filesystem::path manifest;      // Empty for a built-in project.
  int corpus = 0;                      // The first version of the built-in corpus that has it.
  base::Digest digest;                 // Of the manifest's text.
};

// By name.
const std::vector<CorpusProject>& BuiltInProjects();

std::string_view NameOf(CorpusSplit split);

}  // namespace passgym::datasets
