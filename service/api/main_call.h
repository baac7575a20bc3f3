// How to run a program that has a `main`.
#pragma once

#include <string>
#include <vector>

namespace passgym::service {

struct Invocation {
  std::vector<std::string> args;
  std::string input;  // The content of standard input.
};

struct MainCall {
  std::string directory;                // To run in: an absolute path, or empty for any.
  std::vector<Invocation> cases{{}};    // Compared and timed. There is at least one.
  std::vector<Invocation> check_cases;  // Only compared.
  // The exit status is always compared.
  bool compares_stdout = true;
  bool compares_stderr = false;
};

}  // namespace passgym::service
