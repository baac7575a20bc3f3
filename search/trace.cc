#include "search/trace.h"

#include <cstring>
#include <format>

#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/files.h"
#include "base/json_text.h"

namespace passgym {
namespace {

constexpr int kTraceVersion = 1;

double WholeCost(const Evaluator& evaluator, const Pipeline& pipeline) try {
  Problem& problem = evaluator.problem();
  Session session = problem.After(pipeline);
  problem.Judge(session);
  return problem.Cost(session);
} catch (const CompilerFailure&) {
  return kRejected;
}

}  // namespace

std::string TraceLine(const Evaluator& evaluator, std::string_view strategy, uint64_t seed,
                      const Pipeline& pipeline, std::optional<double> cost) {
  using Line = nlohmann::ordered_json;
  if (!cost) cost = WholeCost(evaluator, pipeline);
  std::vector<std::string> actions = pipeline.steps;
  for (std::string& step : actions) step = evaluator.NameOf(step);
  const Program& program = evaluator.unit().program;
  const Line line = {{"format_version", kTraceVersion},
                     {"program", program.Label()},
                     {"flags", program.flags},
                     {"objective", evaluator.objective().name},
                     {"strategy", strategy},
                     {"seed", seed},
                     {"evaluation", evaluator.evaluations()},
                     {"baseline", evaluator.baseline_cost()},
                     {"cost", *cost == kRejected ? Line() : Line(*cost)},
                     {"actions", actions},
                     {"passes", evaluator.problem().contract().Around(pipeline).Text()}};
  return JsonText(line) + '\n';
}

void CheckTracePath(const std::filesystem::path& path) {
  if (ExtensionOf(path) != ".jsonl")
    throw InputError(path.string() + ": a trace's name must end in .jsonl");
  CheckWritable(path);
}

TraceFile::TraceFile(const std::filesystem::path& path)
    : path_(Destination(path)), partial_(path_.string() + ".partial"), file_(partial_) {}

void TraceFile::Add(size_t search, std::string trace) {
  waiting_[search] = std::move(trace);
  for (; waiting_.contains(next_); ++next_) file_ << waiting_.extract(next_).mapped();
  if (file_.flush()) return;
  const std::string why = std::strerror(errno);
  std::filesystem::remove(partial_);
  throw Error(std::format("{}: cannot write: {}", path_.string(), why));
}

void TraceFile::Finish() { PublishFile(partial_, path_); }

}  // namespace passgym
