#include "datasets/csmith.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <utility>

#include "base/errors.h"
#include "base/process.h"
#include "base/text.h"
#include "base/timing_lock.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;

// They are part of what a URI means: other options need a new version of the dataset. Pointers into
// packed structs are misaligned, which is undefined behaviour. Jumps cause most endless loops.
constexpr std::string_view kOptions =
    "--concise --no-packed-struct --no-jumps --max-funcs 5 --max-block-depth 3 --max-block-size 6 "
    "--max-array-len-per-dim 5 --max-expr-complexity 6";

// Csmith reads platform.info in its working directory, or else tries to write it. In /proc it can
// do neither.
constexpr std::string_view kRunInProc = R"(cd /proc && exec "$@")";

constexpr base::Seconds kTimeout{60};

std::optional<fs::path> HeadersBeside(const fs::path& executable) {
  const fs::path include = fs::canonical(executable).parent_path().parent_path() / "include";
  std::vector<fs::path> candidates = {include / "csmith"};
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(include, ignored)) {
    if (entry.path().filename().native().starts_with("csmith-")) candidates.push_back(entry);
  }
  std::ranges::sort(candidates);
  for (const fs::path& candidate : candidates) {
    if (fs::exists(candidate / "csmith.h", ignored)) return candidate;
  }
  return std::nullopt;
}

}  // namespace

Csmith::Csmith(std::string executable, std::string headers)
    : executable_(std::move(executable)), headers_(std::move(headers)) {}

std::optional<Csmith> Csmith::Find() {
  const std::optional<std::string> executable = base::FindExecutable("csmith");
  const std::optional<fs::path> headers = executable ? HeadersBeside(*executable) : std::nullopt;
  return headers ? std::optional(Csmith(*executable, *headers)) : std::nullopt;
}

Csmith Csmith::Require() {
  if (std::optional<Csmith> csmith = Find()) return *std::move(csmith);
  throw base::ToolchainError(
      std::format("{} needs csmith on PATH, and its headers; on Debian and Ubuntu, install csmith "
                  "and libcsmith-dev",
                  kCsmithDataset));
}

service::Program Csmith::Generate(uint32_t seed, const std::vector<std::string>& flags) const {
  // Unlike -w, -Wno-everything also covers the warnings that clang makes errors by default.
  service::Program program{.name = std::format("dataset://{}/{}", kCsmithDataset, seed),
                           .flags = {"-I" + headers_, "-Wno-everything"},
                           .main = service::MainCall()};
  base::Append(program.flags, flags);

  std::vector<std::string> argv = {"/bin/sh", "-c", std::string(kRunInProc), "sh"};
  base::Append(argv, {executable_, "--seed", std::to_string(seed)});
  base::Append(argv, base::Split(kOptions, ' '));
  const base::TimingLock lock(base::TimingLock::kWork, {});
  base::RunResult result = base::RunProcess(argv, {.timeout = kTimeout});
  if (!result.status.ok())
    throw base::ToolchainError(program.name + ": " + result.Complaint(executable_));
  program.text = std::move(result.out);
  return program;
}

}  // namespace passgym::datasets
