// Turns a build's compile commands, which may be meant for gcc, into programs for clang.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "datasets/clang_options.h"
#include "datasets/compile_commands.h"
#include "datasets/cross_gcc.h"
#include "service/api/program.h"

namespace passgym::datasets {

class BuildFlags {
 public:
  // The program compiles from any directory. Throws InputError unless it is C or C++.
  service::Program ProgramFor(const CompileCommand& command);

  // Flags that clang does not know, or that a pipeline cannot honour, such as -flto.
  const std::set<std::string>& dropped() const { return dropped_; }

 private:
  std::vector<std::string> FlagsForClang(const CompileCommand& command);
  const std::set<Option>& Refused(const std::vector<Option>& options);

  std::map<std::string, CompilerIdentity> compilers_;
  std::map<std::vector<Option>, std::set<Option>> refused_among_;
  std::set<std::string> dropped_;
};

}  // namespace passgym::datasets
