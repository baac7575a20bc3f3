// `passgym cargo ARGS` starts this with those words. Cargo then starts it ahead of each rustc.

#include <csignal>
#include <iostream>

#include "base/errors.h"
#include "driver/cargo.h"

int main(int argc, char** argv) try {
  using namespace passgym;
  std::signal(SIGCHLD, SIG_DFL);  // Whoever started us may have ignored it.
  const std::vector<std::string> command(argv + 1, argv + argc);
  if (command.empty()) throw base::InputError("it is started by `passgym cargo`");
  if (command.front() == "cargo") driver::BecomeCargo(command);
  return driver::RunRustc(command);
} catch (const std::exception& error) {
  std::cerr << "passgym cargo: error: " << error.what() << '\n';
  return 2;
}
