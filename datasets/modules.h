// A source file's unoptimised IR: how much code it has, and its division into small modules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/process.h"
#include "service/api/program.h"

namespace passgym::datasets {

// Bitcode from clang's front end, run in `directory`. `level` is such as -Oz. Throws InputError
// with clang's diagnostics.
std::string CompileToBitcode(const service::Program& program, const std::vector<std::string>& level,
                             const std::filesystem::path& directory,
                             const base::Heartbeat& heartbeat);

int64_t CountInstructions(const std::string& bitcode, const base::Heartbeat& heartbeat);

struct SplitModule {
  std::filesystem::path file;
  std::string shape;  // Equal for modules with the same operations in the same order.
};

// Writes a small file as STEM.bc, and a large one's functions as STEM/FUNCTION.bc, each with the
// local functions that it calls. Trivial modules are left out.
std::vector<SplitModule> SplitBitcode(const std::string& bitcode, const std::filesystem::path& stem,
                                      const base::Heartbeat& heartbeat);

// Unoptimised, and marked for size. `root` is from `directory`, and `flags` are for rustc.
std::string CrateToBitcode(const std::string& root, const std::vector<std::string>& flags,
                           const std::filesystem::path& directory,
                           const base::Heartbeat& heartbeat);

}  // namespace passgym::datasets
