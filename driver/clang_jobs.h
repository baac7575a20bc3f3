// What clang's driver would run for a command line, as it tells with -###.
#pragma once

#include <string>
#include <vector>

namespace passgym::driver {

struct ClangJob {
  std::vector<std::string> argv;

  bool Has(std::string_view arg) const;
  std::vector<std::string> ValuesOf(std::string_view flag) const;

  // Whether it takes one source through LLVM's passes.
  bool Optimises() const;
  bool Links() const;
  bool WritesIr() const;
  bool ReadsStandardInput() const;

  // These are for a job that optimises.
  std::string Level() const;  // Such as "-O2". Empty if none was given.
  bool ReadsIr() const;
  const std::string& Input() const;
  // Its arguments past -cc1, for another action, without LTO, and with no input or output.
  std::vector<std::string> ArgsFor(const std::string& action) const;
  std::vector<std::string> InputArgs() const;

  std::string Output() const;  // Empty if it names none.
};

struct JobList {
  std::string banner;          // All that the driver printed.
  std::string warnings;        // The driver's own.
  std::vector<ClangJob> jobs;  // None if it refused the command.

  static JobList Printed(const std::string& log);

  // The user's file that a job's input comes from, and the file that its output ends up in.
  std::string SourceOf(size_t job) const;
  std::string ProductOf(size_t job) const;
};

JobList ListJobs(const std::vector<std::string>& command);

// A job of `list` as it would be if its `command` also had `flags`. Throws InputError.
ClangJob JobWithFlags(const std::vector<std::string>& command,
                      const std::vector<std::string>& flags, const JobList& list, size_t job);

// A precompiled header suits only the level that it was made at. These flags have a job read its
// text instead. None if it has no such header. Throws InputError.
std::vector<std::string> FlagsToReadHeaderText(const ClangJob& job);

// With `flags` after all of its other options.
std::vector<std::string> WithFlags(std::vector<std::string> command,
                                   const std::vector<std::string>& flags);

}  // namespace passgym::driver
