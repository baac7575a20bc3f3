#include "driver/speller.h"

#include "models/find_policy.h"
#include "search/policy/follow.h"
#include "search/suggest.h"
#include "service/client/loader.h"
#include "service/support/text.h"

namespace passgym {

Speller::Speller(const Compile& compile, std::vector<std::string> flags, Goal goal)
    : compile_(compile),
      flags_(std::move(flags)),
      service_(std::make_shared<Service>(ServiceOptions())),
      unit_(std::make_shared<Unit>(Unit{.program = {.name = compile.list.SourceOf(compile.job),
                                                    .flags = WithFlags(compile.command, flags_)},
                                        .goal = goal})) {}

const ClangJob& Speller::job() {
  if (flags_.empty()) return compile_.list.jobs[compile_.job];
  if (!job_) job_ = JobWithFlags(compile_.command, flags_, compile_.list, compile_.job);
  return *job_;
}

void Speller::FindBaseline() {
  if (!unit_->baseline.empty()) return;
  unit_->cc1_args = job().ArgsFor("-emit-obj");
  SetBaseline(compile_.clang, compile_.clang.PassesFor(unit_->cc1_args, unit_->program.name),
              *unit_);
}

Pipeline Speller::Spell(const CompileSettings& settings) {
  const Liberties liberties{.specialize = false, .fast_math = settings.fast_math.value_or("")};
  if (settings.suggests) return Suggest(liberties);
  Problem problem(FindObjective(NameOf(unit_->goal)), service_, unit_, liberties);
  Pipeline pipeline;
  if (!liberties.fast_math.empty()) pipeline.steps = {FastMathStep(liberties.fast_math)};
  for (const std::string& step :
       SplitSteps(settings.passes.value_or(std::string(kBaselineAction)))) {
    if (IsSpelledOut(step)) {
      pipeline.steps.push_back(step);
      continue;
    }
    for (const Action& action : MakeActions({{{step}, step}}, *service_)) {
      if (action.passes.find(kBaselineAction) != std::string::npos) FindBaseline();
      pipeline.steps.push_back(problem.StepFor(action));
    }
  }
  return pipeline;
}

Pipeline Speller::Suggest(const Liberties& liberties) {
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
  return evaluator.Guarded(evaluator.PipelineOf(evaluator.best()));
}

}  // namespace passgym
