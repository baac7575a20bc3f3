#include "search/job.h"

#include <algorithm>
#include <format>

#include "base/text.h"
#include "datasets/dataset.h"
#include "service/client/loader.h"

namespace passgym {
namespace {

// Two placements of the same code can differ by this much in a way that no more rounds average out.
constexpr double kSmallestRealSpeedup = 1.01;

Problem LoadProblem(const JobOptions& options) {
  const Objective& objective = FindObjective(options.objective);
  options.liberties.Validate();
  const auto service = std::make_shared<Service>(options.service);
  if (!options.stored_unit.empty())
    return {objective, service, Loader(service).Restore(options.stored_unit), options.liberties};
  const Program program = FindProgram(options.program, options.flags);
  if (options.output) {
    FormatOf(*options.output);
    CheckWritable(*options.output, program.Files());
  }
  return {objective, service, Loader(service, objective.goal).Load(program), options.liberties};
}

}  // namespace

std::string NoGainNote(const Speedup& speedup) {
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
    : output_(options.output),
      has_sources_(options.stored_unit.empty()),
      problem_(LoadProblem(options)) {}

Job::Outcome Job::Replay(const Pipeline& pipeline) {
  // The reference needs no guard.
  if (pipeline.steps == std::vector{problem_.contract().ReferenceStep()})
    return ReplayAsItIs(pipeline);
  Session guarded = problem_.After(pipeline);
  problem_.Judge(guarded);
  Outcome outcome = ReplayAsItIs(problem_.Spell(guarded));
  outcome.notes.assign(guarded.notes().begin(), guarded.notes().end());
  return outcome;
}

Job::Outcome Job::ReplayAsItIs(const Pipeline& pipeline) {
  Session session(problem_.service(), problem_.unit());
  session.ApplyInOneRun(pipeline);
  const bool runs = problem_.bed().Obstacle().empty();
  return Settle(session, [&](Format format) { return session.Export(format); }, runs);
}

Job::Outcome Job::Baseline() {
  const Objective& objective = problem_.objective();
  Session session = BaselineSession(problem_.service(), problem_.unit());
  const auto emit = [&](Format format) {
    const ServiceOptions& options = problem_.service()->options();
    return has_sources_ ? CompilePlainly(*problem_.unit(), format, options)
                        : CompileBaseline(*problem_.unit(), options);
  };
  Outcome outcome = Settle(session, emit, /*runs=*/false);
  outcome.is_plain_clang = true;
  // Flags that act outside the IR, and that nothing here knows of, show up as a difference.
  if (objective.source == Objective::Source::kObjectSize &&
      problem_.Cost(session) != outcome.cost) {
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

Job::Outcome Job::Settle(Session& session, const std::function<std::string(Format)>& emit,
                         bool runs) {
  const Objective& objective = problem_.objective();
  Outcome outcome{.pipeline = session.pipeline()};
  std::string object;
  if (output_) outcome.output = emit(FormatOf(*output_));
  if (runs || objective.source == Objective::Source::kObjectSize) {
    object =
        output_ && FormatOf(*output_) == Format::kObject ? outcome.output : emit(Format::kObject);
  }
  try {
    if (runs && objective.IsTimed()) {
      outcome.timing = problem_.bed().Measure(object, kReportedPrecision, kReportPatience);
    } else if (runs) {
      problem_.bed().Check(object);
    }
  } catch (const CompilerFailure& error) {
    throw Misbehaviour(session.Explain(error.failure()));
  }
  switch (objective.source) {
    case Objective::Source::kState:
      outcome.cost = problem_.Cost(session);
      break;
    case Objective::Source::kObjectSize:
      outcome.cost = static_cast<double>(problem_.service()->ObjectSize(object));
      break;
    case Objective::Source::kTiming:
      outcome.cost = runs ? outcome.timing->Overall().seconds.candidate : problem_.BaselineCost();
      break;
  }
  return outcome;
}

std::filesystem::path Job::OutputName() const {
  const Program& program = problem_.unit()->program;
  const std::filesystem::path name = program.text ? "kernel" : program.Label();
  return output_.value_or(name.filename().replace_extension(".o"));
}

Report Job::Describe(const Pipeline& pipeline) {
  const Unit& unit = *problem_.unit();
  const ServiceOptions& options = problem_.service()->options();
  return {.program = unit.program.Label(),
          .objective = &problem_.objective(),
          .is_measured = false,
          .passes = pipeline.Text(),
          .opt_args = OptArgs(unit, pipeline, options),
          .codegen_args = CodegenArgs(unit, pipeline),
          .command = ReplayCommand(unit, pipeline, options, OutputName()),
          .reference = std::string(unit.ReferenceLevel()),
          .check = "it was not compiled",
          .tolerance = problem_.tolerance(),
          .llvm = problem_.service()->LlvmVersion(),
          .notes = unit.notes};
}

Report Job::Finish(const Outcome& outcome, const Outcome& baseline) {
  const Unit& unit = *problem_.unit();
  TestBed& bed = problem_.bed();
  Report report = Describe(outcome.pipeline);
  report.is_measured = true;
  report.baseline = baseline.cost;
  report.cost = outcome.cost;
  if (outcome.is_plain_clang && !unit.program.IsIr())
    report.command = PlainCommand(unit, OutputName());
  report.checked = bed.Obstacle().empty();
  report.check = report.checked ? bed.Coverage() : bed.Obstacle();
  if (problem_.objective().IsTimed()) {
    const Timing timing = outcome.timing.value_or(bed.BaselineTiming());
    // The baseline is exactly as fast as itself.
    const auto reported = [&](const Speedup& speedup) {
      const double seconds = speedup.seconds.baseline;
      return outcome.timing ? speedup : Speedup{{seconds, seconds}, 1, 1};
    };
    report.speedup = reported(timing.Overall());
    report.baseline = report.speedup->seconds.baseline;
    for (const std::string& label : bed.CaseNames()) {
      report.cases.push_back({label, reported(timing.OfCase(report.cases.size()))});
    }
  }
  if (!baseline.doubt.empty()) report.notes.push_back(baseline.doubt);
  if (output_) WriteFileAtomically(*output_, outcome.output);
  return report;
}

}  // namespace passgym
