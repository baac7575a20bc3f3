// passgym-cc and passgym-c++. Their arguments are clang's, so their own come from PASSGYM_OPTIONS.

#include <csignal>
#include <filesystem>
#include <iostream>

#include "base/errors.h"
#include "cli/launcher_options.h"

int main(int argc, char** argv) {
  using namespace passgym;
  using namespace passgym::cli;
  std::signal(SIGCHLD, SIG_DFL);  // Whoever started us may have ignored it.
  driver::LaunchOptions options{.args = {argv + 1, argv + argc}};
  options.is_cxx =
      std::filesystem::path(argv[0]).filename().string().find("++") != std::string::npos;
  options.name = options.is_cxx ? "passgym-c++" : "passgym-cc";
  try {
    ReadLauncherOptionsFromEnvironment(options);
    return driver::LaunchCompiler(options);
  } catch (const std::exception& error) {
    std::cerr << options.name << ": error: " << error.what() << '\n';
    return dynamic_cast<const base::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
