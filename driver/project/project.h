// Tunes a whole build, or a set of programs, and writes passgym.toml for the launcher.
#pragma once

#include "driver/project/options.h"
#include "driver/project/report.h"

namespace passgym {

// The configuration is replaced at the very end, and atomically. Throws InputError.
ProjectReport TuneProject(ProjectOptions options);

}  // namespace passgym
