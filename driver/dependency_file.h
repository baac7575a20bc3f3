#pragma once

#include <filesystem>

#include "driver/clang_jobs.h"

namespace passgym::driver {

// Adds a file to the Makefile rule that the job has written, if it writes one. The rule outlives
// the file's removal, as with -MP.
void AddDependency(const ClangJob& job, const std::filesystem::path& file);

}  // namespace passgym::driver
