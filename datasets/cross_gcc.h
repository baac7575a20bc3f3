// Has clang make code for the machine and the libraries of a gcc that is not this system's own,
// such as arm-none-eabi-gcc.
#pragma once

#include <string>
#include <vector>

namespace passgym::datasets {

// What a compiler says of itself. Each is empty if it does not say.
struct CompilerIdentity {
  std::string path;
  std::string target;
  bool is_gcc = false;
  bool is_clang = false;
  // A cc, gcc or clang that builds for this system and its C library, as our clang does.
  bool is_native = false;

  // `name` is looked for on PATH.
  static CompilerIdentity Of(const std::string& name);

  // By its name alone, so that no other program is run.
  static bool MayBeGcc(const std::string& name);

  bool IsCrossGcc() const { return is_gcc && !is_native; }
};

// The flags that go ahead of a command's own `flags`, for the same target, headers and ABI. Throws
// InputError if clang's sizes of types or calling convention would still differ.
std::vector<std::string> FlagsToMatch(const CompilerIdentity& gcc,
                                      const std::vector<std::string>& flags, bool is_cxx);

// As clang needs them, without those that only steer gcc's optimiser or driver. Throws InputError
// for one that would have another meaning.
std::vector<std::string> WithoutGccFlags(std::vector<std::string> flags);

}  // namespace passgym::datasets
