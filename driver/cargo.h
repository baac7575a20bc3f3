// Has cargo's release builds link through the launcher, so that a link's plan applies to Rust.
#pragma once

#include <string>
#include <vector>

namespace passgym::driver {

// `command` starts with "cargo". Throws Error.
[[noreturn]] void BecomeCargo(std::vector<std::string> command);

// One of that cargo's calls to rustc. Returns the exit status. Throws InputError if rustc has
// another major version of LLVM.
int RunRustc(std::vector<std::string> command);

}  // namespace passgym::driver
