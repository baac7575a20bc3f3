#pragma once

#include <string>

#include "driver/launcher.h"

namespace passgym {

// Adds what the text of PASSGYM_OPTIONS says. Throws InputError.
void ReadLauncherOptions(const std::string& text, LaunchOptions& options);

}  // namespace passgym
