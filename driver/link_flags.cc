#include "driver/link_flags.h"

#include <format>

#include "driver/plan_resolver.h"
#include "driver/predict_flags.h"
#include "plan/lowering.h"
#include "plan/own_steps.h"
#include "plan/plan_json.h"
#include "service/client/lld.h"

namespace passgym::driver {

std::string LevelIn(const std::vector<std::string>& command) {
  std::string level;
  for (size_t i = 0; i < command.size(); ++i) {
    if (command[i].starts_with("-O")) level = command[i];
    if (command[i] == "-Xlinker" || command[i] == "-o") ++i;
  }
  return level;
}

CompileFlags FlagsForLink(const std::vector<std::string>& command, const ClangJob& job,
                          const CompileSettings& settings, const base::TempDir& scratch) {
  service::CheckLinkerJob(job.argv);
  service::CheckLinkFlags(command);
  CompileFlags added;
  if (service::IsWasmLinker(job.argv.front())) added.program = service::WasmLinkerWithPasses();
  if (settings.predictor) {
    added.job_flags = PredictingLinkerFlags(*settings.predictor, LevelIn(command), command);
    return added;
  }
  const plan::Replay replay{PlanResolver().Resolve(settings)};
  // Only the linker knows its own passes, and no option depends on them.
  const auto any_pass = [](std::string_view /*name*/) { return "globaldce"; };
  const plan::Pipeline pipeline =
      plan::Lower(replay.plan, any_pass, settings.tuned_on ? nullptr : &added.warnings).pipeline;
  const std::string_view level = plan::ReferenceLevel(LevelIn(command), plan::Goal::kSize);
  added.job_flags = service::PassesForLinker(
      std::format("{}<{}|{}>", plan::kGuardedLinkPass, level.substr(1),
                  plan::PlanPassParameter(scratch.Write("plan.json", replay.Text()).string())),
      pipeline.Options());
  return added;
}

}  // namespace passgym::driver
