// Tunes a whole build, or a set of programs, and writes passgym.toml for the launcher.
#pragma once

#include "driver/project/options.h"
#include "driver/project/report.h"

namespace passgym::driver {

// Merges into the configuration at the end, and atomically. With a build, the process must have no
// other thread: see TrialTree. Throws InputError.
ProjectReport TuneProject(ProjectOptions options);

}  // namespace passgym::driver
