#include "driver/speller.h"

#include <memory>

#include "base/text.h"
#include "driver/settings.h"
#include "search/follow_policy.h"
#include "search/policies.h"
#include "search/suggest.h"
#include "service/client/loader.h"
#include "service/client/lto.h"

namespace passgym::driver {
namespace {

service::Unit UnitOf(FlaggedCompile& flagged) {
  const Compile& compile = flagged.compile();
  service::Unit unit{
      .program = {.name = compile.list.SourceOf(compile.job),
                  .flags = service::WithoutLtoFlags(WithFlags(compile.command, flagged.flags()))},
      .goal = flagged.goal(),
      .baseline = flagged.Baseline(),
      .baseline_passes = flagged.PrintedBaseline(),
      .cc1_args = flagged.Job().ArgsFor("-emit-obj")};
  // The command's own level is the reference, whatever the flags put in its place.
  unit.program.flags.emplace_back(
      plan::ReferenceLevel(compile.list.jobs[compile.job].Level(), unit.goal));
  std::vector<std::string> args = {"-cc1"};
  base::Append(args, flagged.Job().ArgsFor("-emit-llvm-bc"));
  base::Append(args, {"-w", "-emit-llvm-uselists", "-disable-llvm-passes", "-o", "-"});
  base::Append(args, flagged.Job().InputArgs());
  unit.bitcode = compile.clang.Run(args, {.input = compile.input}, unit.program.name);
  return unit;
}

class ServiceSpeller final : public Speller {
 public:
  plan::Plan Resolve(const plan::Plan& plan) override { return env::Resolved(plan, *service_); }

  plan::Plan Suggest(FlaggedCompile& compile, const std::string& fast_math) override {
    service::Unit unit = UnitOf(compile);
    service::Loader loader(service_, unit.goal);
    if (compile.Job().ReadsIr()) {
      service::Session session(service_, loader.Restore(unit.Serialize()));
      session.Apply(plan::PrepareStep(unit.goal));
      unit.bitcode = session.Export(service::Format::kBitcode);
    }
    const std::string objective(NameOf(unit.goal));
    env::Problem problem(env::FindObjective(objective), service_, loader.Restore(unit.Serialize()),
                         {.specialize = false, .fast_math = fast_math});
    const std::shared_ptr<const models::Policy> policy = search::DefaultPolicy(objective);
    // Nothing says how to run the file, so its speed cannot be measured.
    if (unit.goal == plan::Goal::kSpeed) return search::TopPlan(*policy, problem);
    search::ProgramEvaluator evaluator(problem, {},
                                       {.budget = search::SuggestOptions::kDefaultTries});
    base::Rng rng(0);
    search::PolicyStrategy(policy).Search(evaluator, rng);
    return evaluator.best();
  }

 private:
  std::shared_ptr<service::Service> service_ =
      std::make_shared<service::Service>(service::ServiceOptions());
};

}  // namespace

Speller* PassgymNewSpeller() { return new ServiceSpeller(); }

}  // namespace passgym::driver
