#pragma once

#include <string>

#include "driver/launcher.h"

namespace passgym::cli {

// Adds what the text of PASSGYM_OPTIONS says. Throws InputError.
void ReadLauncherOptions(const std::string& text, driver::LaunchOptions& options);

// The same for PASSGYM_OPTIONS, if it is set.
void ReadLauncherOptionsFromEnvironment(driver::LaunchOptions& options);

}  // namespace passgym::cli
