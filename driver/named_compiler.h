// The compiler that a call to the launcher stands for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "datasets/cross_gcc.h"

namespace passgym::driver {

class NamedCompiler {
 public:
  // The first of `args` may be the compiler itself. Throws ToolchainError.
  NamedCompiler(const std::vector<std::string>& args, bool is_cxx);

  // The call as it would be without passgym.
  const std::vector<std::string>& command() const { return command_; }

  bool is_cross_gcc() const { return cross_gcc_.has_value(); }

  // For a cross gcc: the call to our clang that compiles for the same machine. Throws InputError.
  std::vector<std::string> ClangCommand() const;

  // For a cross gcc: makes an object from that call as gcc's linker expects it.
  void Adapt(const std::string& object) const;

 private:
  std::vector<std::string> command_;
  std::optional<datasets::CompilerIdentity> cross_gcc_;
};

}  // namespace passgym::driver
