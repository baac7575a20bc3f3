#pragma once

#include <string>

#include "driver/launcher.h"

namespace passgym {

// Adds what the text of PASSGYM_OPTIONS says. Throws InputError.
void ReadLauncherOptions(const std::string& text, LaunchOptions& options);

// The same for PASSGYM_OPTIONS, if it is set.
void ReadLauncherOptionsFromEnvironment(LaunchOptions& options);

}  // namespace passgym
