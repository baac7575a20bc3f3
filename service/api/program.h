// What to compile: source or IR, from a file or from memory, with the user's clang flags. And, if
// it can run, how.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "service/api/kernel_call.h"
#include "service/api/main_call.h"

namespace passgym::service {

inline constexpr size_t kMaxProgramBytes = size_t{512} << 20;
inline constexpr int64_t kMaxProgramInstructions = 5'000'000;

// The last is for a link whose first input is no source. That is among its link flags too.
enum class Language { kC, kCxx, kTextIr, kBitcode, kLinkerInput };

// What a file's extension says it holds.
std::optional<Language> LanguageOf(const std::filesystem::path& path);

enum class LtoKind { kNone, kFull, kThin };

// What the last of these flags for clang asks for.
LtoKind LtoKindOf(const std::vector<std::string>& flags);

struct Program {
  std::string name;  // The file's path, or a dataset URI.
  Language language = Language::kC;
  std::optional<std::string> text;  // The content, if `name` is not a file.
  std::vector<std::string> flags;

  std::string manifest;              // Its path if there is one, or a corpus's name for `name`.
  std::map<std::string, int> lines;  // Of its keys that only compiling can find fault with.
  std::vector<std::string> more_sources;  // Files that are linked with `name` into one module.

  // How to run it. At most one of the two is set.
  std::optional<KernelCall> kernel;
  std::optional<MainCall> main;
  std::vector<std::string> link_flags;

  // Takes the language from `-x` among the flags, or else from the extension. Drops the flags that
  // only say where a build puts its files. Throws InputError; does not open the file.
  static Program FromFile(const std::filesystem::path& path, const std::vector<std::string>& flags);

  // What the user calls it.
  const std::string& Label() const { return manifest.empty() ? name : manifest; }

  // Its sources, each with the same flags.
  std::vector<Program> Parts() const;

  // Words that may name a file of its own, which no output may replace.
  std::vector<std::string> Files() const;

  // Whether clang's last run takes IR: the user's own, or several sources joined.
  bool IsIr() const {
    return (language != Language::kC && language != Language::kCxx) || !more_sources.empty();
  }
  LtoKind Lto() const { return LtoKindOf(flags); }
  // Whether its result is a linked file, and not an object file.
  bool IsLinked() const { return Lto() != LtoKind::kNone; }
  bool CanRun() const { return kernel || main; }
};

}  // namespace passgym::service
