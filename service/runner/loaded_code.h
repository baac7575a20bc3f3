// An object file linked into this process, with its code at a chosen offset in a page.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/rng.h"

namespace passgym::service {

struct Variable {
  std::string name;
  size_t bytes = 0;
};

// The writable ones that an object file defines for other code to see.
std::vector<Variable> ExternalVariables(std::string_view object);

// For disposable children only: what it registers with the C++ run time is never taken back.
class LoadedCode {
 public:
  // Takes the rest of the address from `rng`, and runs the static constructors. Other symbols come
  // from `libraries`, a handle from dlopen or null, or else from the process. Throws
  // CompilerFailure.
  LoadedCode(std::string_view object, size_t offset, void* libraries, base::Rng& rng);

  // Throws CompilerFailure.
  void* Find(const std::string& symbol) const;

  std::string_view Read(const Variable& variable) const {
    return {static_cast<const char*>(Find(variable.name)), variable.bytes};
  }

  void RunDestructors() const;

 private:
  class Linker;
  // Never freed, even if the constructor throws: the unwinder may still read the code's tables.
  Linker* linker_;
};

// The handle for LoadedCode, given the content of a shared library or nothing. Throws
// CompilerFailure.
void* OpenLibraries(std::string_view library);

}  // namespace passgym::service
