// What there is to tune in a project.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "datasets/compile_commands.h"
#include "driver/config.h"
#include "driver/project/options.h"
#include "driver/project/setting.h"

namespace passgym::driver {

// A source file, a link, or a program of a dataset.
struct Member {
  enum class Kind {
    kFile,
    kLink,       // Its `source` is its output.
    kLinkInput,  // A source with -flto. It is not searched, and has no figures.
  };

  // A build may compile one source in several ways, and one pipeline has to serve them all.
  struct Variant {
    std::string program;  // For FindProgram.
    std::vector<std::string> flags;
    std::filesystem::path directory;  // Of the build's command, as is the output. Empty for none.
    std::filesystem::path output;

    bool operator==(const Variant& other) const {
      return program == other.program && flags == other.flags;
    }
  };

  std::string label;
  std::filesystem::path source;  // As SourceKey. Empty if it is not one file of the user's.
  std::vector<Variant> variants;
  std::string tuned_on;
  Kind kind = Kind::kFile;
  // Of a link's input: whether a command for it has another level than -Oz, or thin LTO.
  bool has_other_level = false;
  bool is_thin = false;
  bool is_from_cargo = false;
  // Of a link's input: the outputs of the links that take it, whether they are tuned or not.
  std::set<std::filesystem::path> links;

  Subject subject() const { return kind == Kind::kLink ? Subject::kLink : Subject::kSource; }
};

// These add a note for what they leave out. Labels start from `root`.
std::vector<Member> MembersOf(const std::vector<datasets::CompileCommand>& commands,
                              const std::filesystem::path& root, const ProjectOptions& options,
                              std::vector<std::string>& notes);
std::vector<Member> MembersOf(const std::vector<std::string>& datasets, size_t most_generated,
                              const std::vector<std::string>& flags,
                              std::vector<std::string>& notes);

// Throws InputError for one that clang refuses beside the member's own.
void CheckFlagsToTry(const std::vector<std::string>& texts, const Member& member);

}  // namespace passgym::driver
