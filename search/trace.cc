#include "search/trace.h"

#include <cstring>
#include <format>

#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "base/files.h"
#include "base/json_text.h"

namespace passgym::search {
namespace {

constexpr int kTraceVersion = 1;

double WholeCost(env::Problem& problem, const plan::Pipeline& pipeline) try {
  service::Session session = problem.After(pipeline);
  problem.Judge(session);
  return problem.Cost(session);
} catch (const service::CompilerFailure&) {
  return kRejected;
}

}  // namespace

std::string TraceLine(const ProgramEvaluator& evaluator, std::string_view strategy, uint64_t seed,
                      const Request& request, const Evaluation& evaluation) {
  using Line = nlohmann::ordered_json;
  env::Problem& problem = evaluator.problem();
  const plan::Pipeline pipeline = problem.Lower(request.plan).pipeline;
  const double cost =
      request.wants_cost || evaluation.failed() ? evaluation.cost : WholeCost(problem, pipeline);
  const service::Program& program = problem.unit()->program;
  const Line line = {{"format_version", kTraceVersion},
                     {"program", program.Label()},
                     {"flags", program.flags},
                     {"objective", problem.objective().name},
                     {"strategy", strategy},
                     {"seed", seed},
                     {"evaluation", evaluator.evaluations()},
                     {"baseline", evaluator.baseline_cost()},
                     {"cost", cost == kRejected ? Line() : Line(cost)},
                     {"plan", plan::ToJson(request.plan)},
                     {"actions", evaluator.NamesOfSteps(request.plan)},
                     {"passes", problem.contract().Around(pipeline).Text()}};
  return base::JsonText(line) + '\n';
}

void CheckTracePath(const std::filesystem::path& path) {
  if (base::ExtensionOf(path) != ".jsonl")
    throw base::InputError(path.string() + ": its name must end in .jsonl");
  base::CheckWritable(path);
}

TraceFile::TraceFile(const std::filesystem::path& path)
    : path_(base::Destination(path)), partial_(path_.string() + ".partial"), file_(partial_) {}

void TraceFile::Add(size_t search, std::string trace) {
  waiting_[search] = std::move(trace);
  for (; waiting_.contains(next_); ++next_) file_ << waiting_.extract(next_).mapped();
  if (file_.flush()) return;
  const std::string why = std::strerror(errno);
  std::filesystem::remove(partial_);
  throw base::Error(std::format("{}: cannot write: {}", path_.string(), why));
}

void TraceFile::Finish() { base::PublishFile(partial_, path_); }

}  // namespace passgym::search
