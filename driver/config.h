// Reads passgym.toml. docs/launcher.md has the format.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/toml_field.h"
#include "driver/settings.h"

namespace passgym::driver {

inline constexpr std::string_view kConfigName = "passgym.toml";
inline constexpr int kConfigFormatVersion = 2;
inline constexpr size_t kMaxConfigBytes = size_t{64} << 20;

// Whether an entry's pattern is for a source, or for the output of a link.
enum class Subject { kSource, kLink };

class Config {
 public:
  Config() = default;

  // Patterns start from `root`. Throws InputError, which names `path` and the line. A plan is
  // read only when it is asked for, so any other method may throw that too.
  Config(std::string text, const std::filesystem::path& path, const std::filesystem::path& root);

  // From the file's own directory.
  static Config Read(const std::filesystem::path& path);

  // Reads every plan.
  void Validate() const;

  // "-" is standard input. Of the [[tuned]] entries, at most the last counts.
  FileSettings For(const std::filesystem::path& source, bool with_tuned,
                   Subject subject = Subject::kSource) const;

  // Those of the last [[tuned]] entry that matches.
  std::optional<CompileSettings> TunedFor(const std::filesystem::path& source,
                                          Subject subject) const;

  // Whether a [[file]] entry gives its passes, so that no [[tuned]] one can.
  bool FixesPasses(const std::filesystem::path& source, Subject subject) const;

 private:
  enum class Rank { kDefault, kTuned, kFile, kFunction };

  struct Rule {
    Rank rank;
    std::vector<std::string> patterns;
    std::vector<std::string> functions;  // Empty for whole files.
    CompileSettings settings;
    std::optional<base::TomlField> with_plan;  // The entry, if it has one.
    Subject subject = Subject::kSource;
  };

  std::vector<const Rule*> RulesFor(const std::filesystem::path& source, Subject subject) const;
  CompileSettings Whole(const Rule& rule) const;

  std::shared_ptr<const std::string> text_;
  std::vector<std::string> pipelines_;     // A rule may have only the number of one.
  std::map<int, std::string_view> sites_;  // Tables in the text that are yet to be parsed, by line.
  std::filesystem::path path_;
  std::filesystem::path root_;
  std::vector<Rule> rules_;  // By rising rank.
};

// Of a [[tuned]] or [[file]] entry. Throws InputError.
Subject SubjectOf(const base::TomlField& entry);

// The one spelling of a source's path: absolute, with the links among its directories resolved.
std::filesystem::path SourceKey(const std::filesystem::path& source);

// Whether an entry's pattern, in a configuration in the directory `root`, is for this SourceKey.
bool PatternMatches(const std::string& pattern, const std::filesystem::path& source,
                    const std::filesystem::path& root);

}  // namespace passgym::driver
