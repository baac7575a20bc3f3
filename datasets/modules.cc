#include "datasets/modules.h"

#include "base/text.h"
#include "base/timing_lock.h"
#include "service/client/clang.h"
#include "service/client/installation.h"

namespace passgym::datasets {
namespace {

std::string RunSplitter(const std::vector<std::string>& args, const std::string& bitcode,
                        const base::Heartbeat& heartbeat) {
  std::vector<std::string> argv = {service::InstalledFile("bin/passgym-split")};
  base::Append(argv, args);
  const base::TimingLock lock(base::TimingLock::kWork, heartbeat);
  base::RunResult result = base::RunProcess(argv, {.input = bitcode, .heartbeat = heartbeat});
  if (result.status.ok()) return std::move(result.out);
  throw base::Error(result.Complaint("passgym-split"));
}

}  // namespace

std::string CompileToBitcode(const service::Program& program, const std::vector<std::string>& level,
                             const std::filesystem::path& directory,
                             const base::Heartbeat& heartbeat) {
  const service::Clang clang = service::Clang::Find();
  std::vector<std::string> args = clang.system_flags();
  base::Append(args, program.flags);
  base::Append(args, level);
  base::Append(args, {"-w", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm", "-o", "-", "-x",
                      program.language == service::Language::kC ? "c" : "c++", program.name});
  return clang.Run(args, {.heartbeat = heartbeat, .directory = directory}, program.name);
}

std::string CrateToBitcode(const std::string& root, const std::vector<std::string>& flags,
                           const std::filesystem::path& directory,
                           const base::Heartbeat& heartbeat) {
  const std::optional<std::string> rustc = base::FindExecutable("rustc");
  if (!rustc) throw base::ToolchainError("rustc was not found, and a Rust crate needs it");
  std::vector<std::string> argv = {
      *rustc,          "--crate-type=lib",  "--cap-lints=allow",       "--emit=llvm-bc=-",
      "-Copt-level=z", "-Ccodegen-units=1", "-Cno-prepopulate-passes", "./" + root};
  base::Append(argv, flags);
  const base::TimingLock lock(base::TimingLock::kWork, heartbeat);
  base::RunResult result = base::RunProcess(argv, {.heartbeat = heartbeat, .directory = directory});
  if (result.status.ok()) return std::move(result.out);
  throw base::InputError(result.Complaint("rustc"));
}

int64_t CountInstructions(const std::string& bitcode, const base::Heartbeat& heartbeat) {
  return std::stoll(RunSplitter({}, bitcode, heartbeat));
}

std::vector<SplitModule> SplitBitcode(const std::string& bitcode, const std::filesystem::path& stem,
                                      const base::Heartbeat& heartbeat) {
  std::vector<SplitModule> modules;
  for (const std::string& line : base::Split(RunSplitter({stem}, bitcode, heartbeat), '\n')) {
    const size_t space = line.find(' ');
    if (space == std::string::npos) continue;
    modules.push_back({stem.string() + line.substr(space + 1), line.substr(0, space)});
  }
  return modules;
}

}  // namespace passgym::datasets
