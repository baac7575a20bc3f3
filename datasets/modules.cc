#include "datasets/modules.h"

#include "base/text.h"
#include "base/timing_lock.h"
#include "service/client/clang.h"
#include "service/client/installation.h"

namespace passgym {
namespace {

std::string RunSplitter(const std::vector<std::string>& args, const std::string& bitcode,
                        const Heartbeat& heartbeat) {
  std::vector<std::string> argv = {InstalledFile("bin/passgym-split")};
  Append(argv, args);
  const TimingLock lock(TimingLock::kWork, heartbeat);
  RunResult result = RunProcess(argv, {.input = bitcode, .heartbeat = heartbeat});
  if (result.status.ok()) return std::move(result.out);
  throw Error(result.Complaint("passgym-split"));
}

}  // namespace

std::string CompileToBitcode(const Program& program, const std::vector<std::string>& level,
                             const std::filesystem::path& directory, const Heartbeat& heartbeat) {
  const Clang clang = Clang::Find();
  std::vector<std::string> args = clang.system_flags();
  Append(args, program.flags);
  Append(args, level);
  Append(args, {"-w", "-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm", "-o", "-", "-x",
                program.language == Language::kC ? "c" : "c++", program.name});
  return clang.Run(args, {.heartbeat = heartbeat, .directory = directory}, program.name);
}

int64_t CountInstructions(const std::string& bitcode, const Heartbeat& heartbeat) {
  return std::stoll(RunSplitter({}, bitcode, heartbeat));
}

std::vector<SplitModule> SplitBitcode(const std::string& bitcode, const std::filesystem::path& stem,
                                      const Heartbeat& heartbeat) {
  std::vector<SplitModule> modules;
  for (const std::string& line : Split(RunSplitter({stem}, bitcode, heartbeat), '\n')) {
    const size_t space = line.find(' ');
    if (space == std::string::npos) continue;
    modules.push_back({stem.string() + line.substr(space + 1), line.substr(0, space)});
  }
  return modules;
}

}  // namespace passgym
