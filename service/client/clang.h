// The user's clang: front end, source of the baseline, and writer of the final object.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"

namespace passgym::service {

class Clang {
 public:
  // PASSGYM_CLANG, the path recorded at build time, clang-22, then clang. Throws ToolchainError
  // unless it has the service's major version.
  static Clang Find();

  // The path that Find starts from. Runs nothing.
  static std::string Locate();

  // What makes the clang at `path` see the system's headers, where it would not by itself. A script
  // that stands for it is known only by its `banner`.
  static std::vector<std::string> SystemFlags(const std::string& path,
                                              std::string_view banner = {});

  // `banner` has what it prints for --version. Throws as Find does.
  Clang(std::string path, std::string_view banner);

  // The first of these arguments of its compiler proper that works through passes of its own, which
  // a pipeline would drop without a word. Empty if there is none.
  static std::string FlagWithOwnPasses(const std::vector<std::string>& cc1_args);

  // Whether these flags name a file with more of them, so that the same ones may come to mean more.
  static bool ReadsOptionFiles(const std::vector<std::string>& flags);

  // Whether its driver takes the word after each of these flags for the flag's value.
  static std::vector<bool> TakeValues(const std::vector<std::string>& flags);

  // What its driver prints for -### or -v.
  struct Log {
    std::vector<std::vector<std::string>> commands;  // None is empty.
    std::string warnings;
  };
  static Log ReadLog(std::string_view text);

  // The files of the Makefile rule that it writes for -M or -MD.
  static std::vector<std::string> PrerequisitesIn(const std::string& rule);

  // Of passes as LLVM prints them.
  static std::string WithoutDefaultParameters(const std::string& passes);

  // What clang does with unoptimised IR when given `flags`.
  struct Plan {
    std::vector<std::string> cc1_args;
    std::string passes;
  };

  // Throws InputError about `name` for flags that clang refuses, or that a pipeline cannot honour.
  Plan PlanFor(const std::vector<std::string>& flags, std::string_view level,
               const std::string& name) const;

  // The same passes, for a job that would compile no input to an object file.
  std::string PassesFor(const std::vector<std::string>& cc1_args, const std::string& name) const;

  // Whether LLVM's own "default<O3>" can stand for the passes that it gives for these arguments.
  // That is better, because printed passes lose the inliner's threshold.
  bool IsDefaultO3(const std::string& passes, const std::vector<std::string>& cc1_args,
                   const std::string& name) const;

  // Returns standard output. Throws InputError about `name`, with clang's diagnostics.
  std::string Run(const std::vector<std::string>& args, const base::RunOptions& options,
                  const std::string& name) const;

  const std::string& path() const { return path_; }
  const std::string& version() const { return version_; }

  const std::vector<std::string>& system_flags() const { return system_flags_; }

  // The tool that comes with it, such as "opt", or else just that name.
  std::string ToolPath(const std::string& name) const;

 private:
  std::string path_;
  std::string version_;
  std::vector<std::string> system_flags_;
};

}  // namespace passgym::service
