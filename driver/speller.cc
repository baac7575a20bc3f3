#include "driver/speller.h"

#include <memory>

#include "base/text.h"
#include "driver/settings.h"
#include "search/follow_policy.h"
#include "search/policies.h"
#include "search/suggest.h"
#include "service/client/loader.h"

namespace passgym {
namespace {

Unit UnitOf(FlaggedCompile& flagged) {
  const Compile& compile = flagged.compile();
  Unit unit{.program = {.name = compile.list.SourceOf(compile.job),
                        .flags = WithFlags(compile.command, flagged.flags())},
            .goal = flagged.goal(),
            .baseline = flagged.Baseline(),
            .baseline_passes = flagged.PrintedBaseline(),
            .cc1_args = flagged.Job().ArgsFor("-emit-obj")};
  // The command's own level is the reference, whatever the flags put in its place.
  unit.program.flags.emplace_back(
      ReferenceLevel(compile.list.jobs[compile.job].Level(), unit.goal));
  std::vector<std::string> args = {"-cc1"};
  Append(args, flagged.Job().ArgsFor("-emit-llvm-bc"));
  Append(args, {"-w", "-emit-llvm-uselists", "-disable-llvm-passes", "-o", "-"});
  Append(args, flagged.Job().InputArgs());
  unit.bitcode = compile.clang.Run(args, {.input = compile.input}, unit.program.name);
  return unit;
}

class ServiceSpeller final : public Speller {
 public:
  plan::Plan Resolve(const plan::Plan& plan) override { return Resolved(plan, *service_); }

  plan::Plan Suggest(FlaggedCompile& compile, const std::string& fast_math) override {
    Unit unit = UnitOf(compile);
    Loader loader(service_, unit.goal);
    if (compile.Job().ReadsIr()) {
      Session session(service_, loader.Restore(unit.Serialize()));
      session.Apply(PrepareStep(unit.goal));
      unit.bitcode = session.Export(Format::kBitcode);
    }
    const std::string objective(NameOf(unit.goal));
    Problem problem(FindObjective(objective), service_, loader.Restore(unit.Serialize()),
                    {.specialize = false, .fast_math = fast_math});
    const std::shared_ptr<const Policy> policy = DefaultPolicy(objective);
    // Nothing says how to run the file, so its speed cannot be measured.
    if (unit.goal == Goal::kSpeed) return TopPlan(*policy, problem);
    ProgramEvaluator evaluator(problem, {}, {.budget = SuggestOptions::kDefaultTries});
    Rng rng(0);
    PolicyStrategy(policy).Search(evaluator, rng);
    return evaluator.best();
  }

 private:
  std::shared_ptr<Service> service_ = std::make_shared<Service>(ServiceOptions());
};

}  // namespace

Speller* PassgymNewSpeller() { return new ServiceSpeller(); }

}  // namespace passgym
