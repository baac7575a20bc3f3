#include "datasets/import.h"

#include <algorithm>
#include <format>
#include <optional>
#include <set>

#include "base/text.h"
#include "datasets/build_flags.h"
#include "datasets/compile_commands.h"
#include "datasets/long_task.h"
#include "datasets/manifest_writer.h"
#include "datasets/modules.h"

namespace passgym::datasets {
namespace {

namespace fs = std::filesystem;

struct Candidate {
  std::string label;
  std::optional<service::Program> program;
  std::string problem;  // Empty while it is still wanted.
};

std::vector<Candidate> Candidates(const std::vector<CompileCommand>& commands, BuildFlags& flags,
                                  LongTask& task) {
  std::vector<Candidate> candidates;
  for (const CompileCommand& command : commands) {
    task.Describe("reading flags");
    Candidate& candidate = candidates.emplace_back(Candidate{
        .label = std::format("entry {} ({})", candidates.size() + 1, command.source.string()),
        .problem = command.problem});
    if (!candidate.problem.empty()) continue;
    try {
      candidate.program = flags.ProgramFor(command);
    } catch (const base::InputError& error) {
      candidate.problem = error.what();
    }
  }
  return candidates;
}

// Returns the digest of its IR.
base::Digest Compile(Candidate& candidate, const base::Heartbeat& heartbeat) {
  try {
    base::ReadFile(candidate.program->name, service::kMaxProgramBytes);
    const std::string bitcode = CompileToBitcode(*candidate.program, {"-Oz"}, "", heartbeat);
    const int64_t instructions = CountInstructions(bitcode, heartbeat);
    if (instructions == 0) candidate.problem = "it compiles to no code";
    if (instructions > service::kMaxProgramInstructions) {
      candidate.problem = std::format("{} instructions is over the limit of {}", instructions,
                                      service::kMaxProgramInstructions);
    }
    return base::Digest::Of(bitcode);
  } catch (const base::InputError& error) {
    candidate.problem = base::FirstError(error.what());
    return {};
  }
}

fs::path CommonDirectory(const std::vector<Candidate>& candidates) {
  std::optional<fs::path> common;
  for (const Candidate& candidate : candidates) {
    const fs::path directory = fs::path(candidate.program->name).lexically_normal().parent_path();
    if (!common) common = directory;
    while (*directory.lexically_relative(*common).begin() == "..") common = common->parent_path();
  }
  return *common;
}

// The manifests mirror the tree of the sources.
void WriteManifests(const std::vector<Candidate>& candidates, const base::StagedDirectory& stage) {
  const fs::path root = CommonDirectory(candidates);
  std::set<std::string> names;
  for (const Candidate& candidate : candidates) {
    fs::path stem = fs::path(candidate.program->name).lexically_normal().lexically_relative(root);
    // A directory's hidden files are no programs.
    if (stem.filename().native().starts_with('.'))
      stem.replace_filename("_" + stem.filename().string());
    std::string name = stem.string() + ".toml";
    for (int copy = 2; !names.insert(name).second; ++copy) {
      name = std::format("{}-{}.toml", stem.string(), copy);
    }
    stage.Write(name, ManifestText(*candidate.program));
  }
}

}  // namespace

ImportReport ImportBuild(const fs::path& compile_commands, const fs::path& output) {
  const std::vector<CompileCommand> commands = ReadCompileCommands(compile_commands);
  const fs::path target = fs::weakly_canonical(fs::absolute(output) / "x").parent_path();
  if (fs::exists(target) && !(fs::is_directory(target) && fs::is_empty(target))) {
    throw base::InputError(output.string() +
                           ": already there; remove it, or choose another with -o");
  }
  LongTask task;
  const base::StagedDirectory stage(base::ScratchBeside(target));
  BuildFlags flags;
  std::vector<Candidate> candidates = Candidates(commands, flags, task);
  std::vector<base::Digest> digests(candidates.size());
  task.Describe("compiling");
  task.ForEach(candidates.size(), [&](size_t i, const base::Heartbeat& heartbeat) {
    if (candidates[i].problem.empty()) digests[i] = Compile(candidates[i], heartbeat);
  });

  ImportReport report{.dropped_flags = {flags.dropped().begin(), flags.dropped().end()}};
  std::set<std::string> seen;
  for (size_t i = 0; i < candidates.size(); ++i) {
    std::string& problem = candidates[i].problem;
    if (problem.empty() && !seen.insert(digests[i].Hex()).second) {
      problem = "it compiles to the same as an earlier entry";
    }
    if (!problem.empty()) report.skipped.push_back(candidates[i].label + ": " + problem);
  }
  std::erase_if(candidates, [](const Candidate& candidate) { return !candidate.problem.empty(); });
  report.programs = candidates.size();
  if (candidates.empty()) return report;
  WriteManifests(candidates, stage);
  stage.PublishAs(target);
  return report;
}

}  // namespace passgym::datasets
