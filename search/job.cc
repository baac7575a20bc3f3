#include "search/job.h"

#include <algorithm>
#include <format>

#include "datasets/dataset.h"
#include "env/actions.h"
#include "service/client/loader.h"
#include "service/support/text.h"

namespace passgym {

Job::Job(const JobOptions& options)
    : objective_(FindObjective(options.objective)),
      output_(options.output),
      service_(std::make_shared<Service>(options.service)) {
  if (output_) {
    FormatOf(*output_);
    CheckWritable(*output_);
    std::error_code absent;
    if (std::filesystem::equivalent(*output_, options.program, absent)) {
      throw InputError(output_->string() + ": the output would replace the program");
    }
  }
  unit_ = Loader(service_).Load(FindProgram(options.program, options.flags));
}

Job::Outcome Job::Replay(const Pipeline& pipeline) const {
  Session session(service_, unit_);
  session.ApplyInOneRun(pipeline);
  return Settle(session, [&](Format format) { return session.Export(format); });
}

Job::Outcome Job::Baseline() const {
  Session session = BaselineSession(service_, unit_);
  Outcome outcome = Settle(
      session, [&](Format format) { return CompilePlainly(*unit_, format, service_->options()); });
  outcome.is_plain_clang = true;
  // Flags that act outside the IR, and that nothing here knows of, show up as a difference.
  if (objective_.cost(session) != outcome.cost) {
    const double replayed = Replay(session.pipeline()).cost;
    if (replayed != outcome.cost) {
      outcome.doubt = std::format(
          "with these flags, clang's own passes give {} {} through opt but {} in plain clang, so "
          "some of any difference is not the pipeline's doing",
          replayed, objective_.unit, outcome.cost);
    }
  }
  return outcome;
}

Job::Outcome Job::Settle(Session& session, const std::function<std::string(Format)>& emit) const {
  Outcome outcome{.pipeline = session.pipeline()};
  if (output_) outcome.output = emit(FormatOf(*output_));
  if (!objective_.measures_object) {
    outcome.cost = objective_.cost(session);
  } else {
    const bool have_object = output_ && FormatOf(*output_) == Format::kObject;
    outcome.cost = static_cast<double>(
        service_->ObjectSize(have_object ? outcome.output : emit(Format::kObject)));
  }
  return outcome;
}

Report Job::Finish(const Outcome& outcome, const Outcome& baseline) const {
  const ServiceOptions& options = service_->options();
  const std::filesystem::path name = unit_->program.text ? "kernel" : unit_->program.name;
  const std::filesystem::path output = output_.value_or(name.filename().replace_extension(".o"));
  Report report{.program = unit_->program.name,
                .objective = &objective_,
                .baseline = baseline.cost,
                .cost = outcome.cost,
                .passes = outcome.pipeline.Text(),
                .opt_args = OptArgs(*unit_, outcome.pipeline, options),
                .codegen_args = CodegenArgs(*unit_),
                .command = outcome.is_plain_clang && !unit_->program.IsIr()
                               ? PlainCommand(*unit_, output)
                               : ReplayCommand(*unit_, outcome.pipeline, options, output),
                .llvm = service_->LlvmVersion(),
                .notes = unit_->notes};
  if (!baseline.doubt.empty()) report.notes.push_back(baseline.doubt);
  if (output_) WriteFileAtomically(*output_, outcome.output);
  return report;
}

Report Apply(const JobOptions& options, const std::string& passes) {
  const Job job(options);
  Pipeline pipeline;
  for (const std::string& step : SplitSteps(passes)) {
    const std::vector<Action> action = MakeActions({{{step}, step}}, *job.service());
    Append(pipeline.steps, StepsFor(action, *job.unit()));
  }
  const Job::Outcome baseline = job.Baseline();
  Report report = job.Finish(job.Replay(pipeline), baseline);
  report.evaluations = 1;
  return report;
}

}  // namespace passgym
