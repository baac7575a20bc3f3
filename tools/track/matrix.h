// The compilers, flags and targets to record with: anything that takes gcc's command line.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "service/api/program.h"
#include "service/client/service.h"
#include "tools/track/build.h"

namespace passgym::track {

struct MatrixOptions {
  std::vector<std::string> compilers;  // Commands or passgym.toml files. If none, passgym's clang.
  std::vector<std::string> variants;   // Each is a set of flags, as a shell would split it.
  std::vector<std::string> targets;    // If none, each compiler's own.
  std::vector<std::string> cpus;       // Each is the model for the targets that know it.
  std::vector<std::string> flags;      // For all.
};

struct Compiled {
  std::string object;  // Empty if it failed.
  std::string log;
  bool is_over_limit = false;
};

struct Compiler {
  Build build;
  std::vector<std::string> command;  // With the target, and up to the level of optimisation.
  std::vector<std::string> variant;
  size_t program = 0;  // Where the compiler itself is in the command.
  bool is_launcher = false;

  // Only the language and the flags are taken from `program`.
  Compiled Compile(const std::filesystem::path& source, const service::Program& program,
                   const service::ServiceOptions& limits) const;
  Compiled CompileText(std::string_view text, const service::Program& program,
                       const service::ServiceOptions& limits) const;

  // passgym's clang with the same target, and with those of the flags that it knows. They are taken
  // out of `program`.
  Compiler StandIn(service::Program& program) const;
};

// Tries each combination on a small file in the language of `sample`. One that fails is left out
// with a note. Throws InputError if that leaves none with some compiler, variant, target or cpu.
std::vector<Compiler> ExpandMatrix(const MatrixOptions& options, const service::Program& sample,
                                   service::Service& service, std::vector<std::string>& notes);

}  // namespace passgym::track
