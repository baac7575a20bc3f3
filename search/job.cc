#include "search/job.h"

#include <algorithm>
#include <format>

#include "base/invariant.h"
#include "base/text.h"
#include "datasets/dataset.h"
#include "search/plan_file.h"
#include "service/client/loader.h"
#include "service/client/lto.h"

namespace passgym::search {
namespace {

// Two placements of the same code can differ by this much in a way that no more rounds average out.
constexpr double kSmallestRealSpeedup = 1.01;

constexpr size_t kLongestPassesInCommand = 400;
constexpr size_t kLongestArgument = 130'000;  // Linux takes none of over 128 KiB.

bool HasPlainCommand(const Job::Outcome& outcome, const service::Unit& unit) {
  return outcome.is_plain_clang && (unit.link || !unit.program.IsIr());
}

bool AsksForRecord(const std::string& flag) {
  return flag.starts_with("-fsave-optimization-record");
}

// As clang names it.
std::filesystem::path RecordBeside(std::filesystem::path output) {
  return output.replace_extension(".opt.yaml");
}

void CheckOutput(const std::optional<std::filesystem::path>& output,
                 const service::Program& program, std::vector<std::string> inputs = {}) {
  if (!output) return;
  service::FormatOf(*output, program);
  base::Append(inputs, program.Files());
  base::CheckWritable(*output, inputs);
  base::CheckWritable(PlanFileBeside(*output), inputs);
}

env::Problem LoadProblem(const JobOptions& options,
                         const std::shared_ptr<service::Service>& service) {
  const env::Objective& objective = env::FindObjective(options.objective);
  options.liberties.Validate();
  if (!options.stored_unit.empty())
    return {objective, service, service::Loader(service).Restore(options.stored_unit),
            options.liberties};
  const service::Program program = datasets::FindProgram(options.program, options.flags);
  CheckOutput(options.output, program);
  return {objective, service, service::Loader(service, objective.goal).Load(program),
          options.liberties};
}

// Of a WebAssembly module, as a server would send it. Empty for any other file.
std::optional<int64_t> GzippedSize(const std::string& file) {
  if (!file.starts_with(std::string_view("\0asm", 4))) return std::nullopt;
  const base::RunResult result = base::RunProcess({"/usr/bin/env", "gzip", "-9n"}, {.input = file});
  if (!result.status.ok()) throw base::ToolchainError(result.Complaint("gzip"));
  return std::ssize(result.out);
}

}  // namespace

std::string NoGainNote(const service::Speedup& speedup) {
  return std::format(
      "the best candidate's {:.3f}x ({:.3f} to {:.3f}) is no gain beyond noise, so this is the "
      "baseline",
      speedup.value(), speedup.low, speedup.high);
}

bool Job::Outcome::Beats(const Outcome& baseline) const {
  if (!timing) return cost < baseline.cost;
  const double to_beat = baseline.timing ? baseline.timing->Overall().value() : 1;
  return timing->Overall().low > kSmallestRealSpeedup * to_beat;
}

Job::Job(const JobOptions& options)
    : Job(options, std::make_shared<service::Service>(options.service)) {}

Job::Job(const JobOptions& options, const std::shared_ptr<service::Service>& service)
    : has_sources_(options.stored_unit.empty()),
      caches_plan_(options.caches_plan),
      writes_record_(std::ranges::any_of(options.flags, AsksForRecord)),
      problem_(LoadProblem(options, service)) {
  SetOutput(options.output);
}

void Job::SetOutput(const std::optional<std::filesystem::path>& output) {
  CheckOutput(output, problem_.unit()->program, problem_.unit()->files);
  output_ = output;
}

Job::Outcome Job::Replay(const plan::Plan& plan) { return ReplayOf(*this, plan); }

Job::Outcome Job::ReplayOf(Job& other, const plan::Plan& plan) {
  return Measure(other.Judge(plan), other.problem_.unit());
}

Job::Outcome Job::Judge(const plan::Plan& plan) {
  Outcome outcome{.replay = problem_.Bind(plan)};
  outcome.pipeline = problem_.Lower(plan, &outcome.notes).pipeline;
  // The reference needs no guard.
  if (outcome.pipeline.steps == std::vector{problem_.contract().ReferenceStep()}) return outcome;
  service::Session guarded = problem_.After(outcome.pipeline);
  problem_.Judge(guarded);
  base::Append(outcome.notes, {guarded.notes().begin(), guarded.notes().end()});
  const size_t unclosed = guarded.history().size();
  const bool is_opened = unclosed > outcome.pipeline.steps.size();
  outcome.pipeline = problem_.Spell(guarded);
  const std::vector<std::string>& steps = outcome.pipeline.steps;
  if (is_opened) outcome.replay.opening_guard = steps.front();
  if (steps.size() > unclosed) outcome.replay.closing_guard = steps.back();
  base::Assert(outcome.replay.Lower().steps == steps);
  return outcome;
}

Job::Outcome Job::ReplayAsItIs(const plan::Pipeline& pipeline) {
  return Measure({.replay = {{pipeline.steps}}, .pipeline = pipeline}, problem_.unit());
}

Job::Outcome Job::Measure(Outcome outcome, std::shared_ptr<const service::Unit> unit) {
  service::Session session(problem_.service(), std::move(unit));
  session.ApplyInOneRun(outcome.pipeline);
  const bool runs = problem_.bed().Obstacle().empty();
  Settle(session, [&](service::Format format) { return session.Export(format); }, runs, outcome);
  return outcome;
}

Job::Outcome Job::Fallback(const Outcome& baseline) {
  return problem_.contract().Fallback() ? Replay(problem_.FallbackPlan()) : baseline;
}

Job::Outcome Job::Baseline() {
  const env::Objective& objective = problem_.objective();
  service::Session session = env::BaselineSession(problem_.service(), problem_.unit());
  const auto emit = [&](service::Format format) {
    const service::ServiceOptions& options = problem_.service()->options();
    return has_sources_ ? service::CompilePlainly(*problem_.unit(), format, options)
                        : service::CompileBaseline(*problem_.unit(), options);
  };
  Outcome outcome{.replay = problem_.Bind(plan::Plan::Baseline()),
                  .pipeline = session.pipeline(),
                  .is_plain_clang = true};
  Settle(session, emit, /*runs=*/false, outcome);
  // Flags that act outside the IR, and that nothing here knows of, show up as a difference.
  if (objective.source == env::Objective::Source::kObjectSize &&
      service::IsBaselineStock(*problem_.unit()) && problem_.Cost(session) != outcome.cost) {
    const double replayed = ReplayAsItIs(session.pipeline()).cost;
    if (replayed != outcome.cost) {
      outcome.doubt = std::format(
          "with these flags, clang's own passes give {} {} through opt but {} in plain clang, so "
          "some of any difference is not the pipeline's doing",
          replayed, objective.unit, outcome.cost);
    }
  }
  return outcome;
}

void Job::Settle(service::Session& session, const std::function<std::string(service::Format)>& emit,
                 bool runs, Outcome& outcome) {
  const env::Objective& objective = problem_.objective();
  std::string object;
  std::optional<service::Format> format;
  if (output_)
    outcome.output = emit(format.emplace(service::FormatOf(*output_, problem_.unit()->program)));
  if (runs || objective.source == env::Objective::Source::kObjectSize) {
    object = format == service::Format::kObject ? outcome.output : emit(service::Format::kObject);
  }
  try {
    if (runs && objective.IsTimed()) {
      outcome.timing = problem_.bed().Measure(object, kReportedPrecision, kReportPatience);
    } else if (runs) {
      problem_.bed().Check(object);
    }
  } catch (const service::CompilerFailure& error) {
    throw Misbehaviour(session.Explain(error.failure()));
  }
  switch (objective.source) {
    case env::Objective::Source::kState:
      outcome.cost = problem_.Cost(session);
      break;
    case env::Objective::Source::kObjectSize:
      outcome.cost =
          static_cast<double>(outcome.bytes.emplace(problem_.service()->CountBytes(object)).Size());
      if (problem_.unit()->link) outcome.bytes->gzipped = GzippedSize(object);
      break;
    case env::Objective::Source::kTiming:
      outcome.cost = runs ? outcome.timing->Overall().seconds.candidate : problem_.BaselineCost();
      break;
  }
}

std::filesystem::path Job::OutputName() const {
  const service::Program& program = problem_.unit()->program;
  const std::filesystem::path name = program.text ? "kernel" : program.Label();
  return output_.value_or(name.filename().replace_extension(program.IsLinked() ? ".out" : ".o"));
}

std::optional<std::filesystem::path> Job::WritePlan(const Outcome& outcome) const {
  if (output_) base::WriteFileAtomically(PlanFileBeside(*output_), outcome.replay.Text());
  if (HasPlainCommand(outcome, *problem_.unit()) ||
      outcome.pipeline.Text().size() <= kLongestPassesInCommand)
    return std::nullopt;
  if (output_) return PlanFileBeside(*output_);
  return caches_plan_ ? CachePlan(outcome.replay) : std::nullopt;
}

Report Job::Describe(const Outcome& outcome) {
  const plan::Pipeline& pipeline = outcome.pipeline;
  const std::optional<std::filesystem::path> plan_file = WritePlan(outcome);
  const bool fits_argument = !plan_file || pipeline.Text().size() <= kLongestArgument;
  const service::Unit& unit = *problem_.unit();
  const service::ServiceOptions& options = problem_.service()->options();
  return {
      .program = unit.program.Label(),
      .objective = &problem_.objective(),
      .is_linked = unit.program.IsLinked(),
      .is_measured = false,
      .plan = outcome.replay.plan,
      .passes = pipeline.Text(),
      .opt_args = service::OptArgs(
          unit, fits_argument ? pipeline : plan::Pipeline{{plan::PlanPass(plan_file->string())}},
          options),
      .codegen_args = unit.link ? std::vector<std::string>() : service::CodegenArgs(unit, pipeline),
      .command = HasPlainCommand(outcome, unit)
                     ? service::PlainCommand(unit, OutputName())
                     : service::ReplayCommand(unit, pipeline, options, OutputName(), plan_file),
      .reference = std::string(unit.ReferenceLevel()),
      .check = "it was not compiled",
      .tolerance = problem_.tolerance(),
      .llvm = problem_.service()->LlvmVersion(),
      .notes = unit.notes};
}

Report Job::Finish(const Outcome& outcome, const Outcome& baseline) {
  env::TestBed& bed = problem_.bed();
  if (output_) service::WriteOutput(*output_, problem_.unit()->program, outcome.output);
  Report report = Describe(outcome);
  report.is_measured = true;
  report.baseline = baseline.cost;
  report.cost = outcome.cost;
  report.baseline_bytes = baseline.bytes;
  report.bytes = outcome.bytes;
  if (report.is_linked && outcome.bytes && !outcome.is_plain_clang)
    report.functions = ChangedFunctions(problem_, outcome.pipeline);
  report.checked = bed.Obstacle().empty();
  report.check = report.checked ? bed.Coverage() : bed.Obstacle();
  if (problem_.objective().IsTimed()) {
    const service::Timing timing = outcome.timing.value_or(bed.BaselineTiming());
    // The baseline is exactly as fast as itself.
    const auto reported = [&](const service::Speedup& speedup) {
      const double seconds = speedup.seconds.baseline;
      return outcome.timing ? speedup : service::Speedup{{seconds, seconds}, 1, 1};
    };
    report.speedup = reported(timing.Overall());
    report.baseline = report.speedup->seconds.baseline;
    for (const std::string& label : bed.CaseNames()) {
      report.cases.push_back({label, reported(timing.OfCase(report.cases.size()))});
    }
  }
  if (problem_.unit()->Remarks() || writes_record_) {
    service::Session session =
        service::Session::After(problem_.service(), problem_.unit(), outcome.pipeline);
    if (problem_.unit()->Remarks()) report.remarks = session.Remarks();
    if (output_ && writes_record_)
      base::WriteFileAtomically(RecordBeside(*output_), session.OptimizationRecord());
  }
  if (!baseline.doubt.empty()) report.notes.push_back(baseline.doubt);
  return report;
}

}  // namespace passgym::search
