#include "driver/speller.h"

#include <memory>
#include <optional>

#include "base/text.h"
#include "search/policies.h"
#include "search/policy/follow.h"
#include "search/suggest.h"
#include "service/client/loader.h"

namespace passgym {
namespace {

class ServiceSpeller final : public Speller {
 public:
  ServiceSpeller(const Compile& compile, std::vector<std::string> flags, Goal goal);

  Pipeline Spell(const CompileSettings& settings, std::vector<std::string>& notes) override;

 private:
  Pipeline Suggest(const Liberties& liberties);
  const ClangJob& job();  // With the flags.
  void FindBaseline();

  const Compile& compile_;
  std::vector<std::string> flags_;
  std::optional<ClangJob> job_;
  std::shared_ptr<Service> service_;
  std::shared_ptr<Unit> unit_;  // It has no bitcode, and no baseline until one is needed.
};

ServiceSpeller::ServiceSpeller(const Compile& compile, std::vector<std::string> flags, Goal goal)
    : compile_(compile),
      flags_(std::move(flags)),
      service_(std::make_shared<Service>(ServiceOptions())),
      unit_(std::make_shared<Unit>(Unit{.program = {.name = compile.list.SourceOf(compile.job),
                                                    .flags = WithFlags(compile.command, flags_)},
                                        .goal = goal})) {
  // The command's own level is the reference, whatever the flags put in its place.
  unit_->program.flags.emplace_back(ReferenceLevel(compile.list.jobs[compile.job].Level(), goal));
}

const ClangJob& ServiceSpeller::job() {
  if (flags_.empty()) return compile_.list.jobs[compile_.job];
  if (!job_) job_ = JobWithFlags(compile_.command, flags_, compile_.list, compile_.job);
  return *job_;
}

void ServiceSpeller::FindBaseline() {
  if (!unit_->baseline.empty()) return;
  unit_->cc1_args = job().ArgsFor("-emit-obj");
  SetBaseline(compile_.clang, compile_.clang.PassesFor(unit_->cc1_args, unit_->program.name),
              *unit_);
}

Pipeline ServiceSpeller::Spell(const CompileSettings& settings, std::vector<std::string>& notes) {
  const Liberties liberties{.specialize = false, .fast_math = settings.fast_math.value_or("")};
  if (settings.suggests) return Suggest(liberties);
  Problem problem(FindObjective(NameOf(unit_->goal)), service_, unit_, liberties);
  Pipeline pipeline;
  for (const Action& action :
       ActionsIn(settings.passes.value_or(std::string(kBaselineAction)), *service_)) {
    if (action.passes.find(kBaselineAction) != std::string::npos) FindBaseline();
    pipeline.steps.push_back(problem.StepFor(action, &notes));
  }
  return pipeline;
}

Pipeline ServiceSpeller::Suggest(const Liberties& liberties) {
  FindBaseline();
  Unit unit = *unit_;
  std::vector<std::string> args = {"-cc1"};
  Append(args, job().ArgsFor("-emit-llvm-bc"));
  Append(args, {"-w", "-emit-llvm-uselists", "-disable-llvm-passes", "-o", "-"});
  Append(args, job().InputArgs());
  unit.bitcode = compile_.clang.Run(args, {.input = compile_.input}, unit.program.name);
  Loader loader(service_, unit.goal);
  if (job().ReadsIr()) {
    Session session(service_, loader.Restore(unit.Serialize()));
    session.Apply(PrepareStep(unit.goal));
    unit.bitcode = session.Export(Format::kBitcode);
  }
  const std::string objective(NameOf(unit.goal));
  Problem problem(FindObjective(objective), service_, loader.Restore(unit.Serialize()), liberties);
  const std::shared_ptr<const Policy> policy = DefaultPolicy(objective);
  // Nothing says how to run the file, so its speed cannot be measured.
  if (unit.goal == Goal::kSpeed) return TopPipeline(*policy, problem);
  Evaluator evaluator(problem, {}, {.budget = SuggestOptions::kDefaultTries});
  Rng rng(0);
  PolicyStrategy(policy).Search(evaluator, rng);
  return evaluator.PipelineOf(evaluator.best());
}

}  // namespace

Speller* PassgymNewSpeller(const Compile& compile, const std::vector<std::string>& flags,
                           Goal goal) {
  return new ServiceSpeller(compile, flags, goal);
}

}  // namespace passgym
