#include "driver/compile_flags.h"

#include <format>

#include "base/text.h"
#include "driver/plan_resolver.h"
#include "driver/predict_flags.h"
#include "plan/decisions.h"
#include "plan/llvm_options.h"
#include "plan/lowering.h"
#include "plan/own_steps.h"
#include "plan/safe_passes.h"
#include "service/client/installation.h"

namespace passgym::driver {
namespace {

using Words = std::vector<std::string>;

constexpr size_t kLongestPiece = 100'000;  // Linux takes no longer argument than 128 KiB.

class PipelineMaker {
 public:
  PipelineMaker(FlaggedCompile compile, Words& notes)
      : compile_(std::move(compile)), notes_(notes) {}

  plan::Pipeline Make(const CompileSettings& settings) {
    const std::string fast_math = settings.fast_math.value_or("");
    const auto define = [&](std::string_view name) -> std::string {
      if (name == plan::kBaselineAction) return compile_.Baseline();
      if (name == plan::kPrintedBaseline) return compile_.PrintedBaseline();
      if (name == plan::kFastMathAction) return plan::FastMathStep(fast_math);
      const bool is_recorded = settings.plan && settings.plan->steps.contains(name);
      return is_recorded ? settings.plan->steps.find(name)->second : "";
    };
    plan::Plan plan = settings.suggests ? resolver_.speller().Suggest(compile_, fast_math)
                                        : resolver_.Resolve(settings);
    if (!fast_math.empty() && !settings.suggests) plan.AddFastMath();
    const bool is_from_search =
        settings.suggests || (settings.plan && settings.tuned_on && plan.IsFromTable());
    return plan::Lower(plan, define, is_from_search ? nullptr : &notes_).pipeline;
  }

  // Those of the pipeline and of the settings, less any that the contract forbids.
  Words OptionsOf(const plan::Pipeline& pipeline, const CompileSettings& settings) {
    Words options = pipeline.Options();
    for (const std::string& option : settings.llvm_options) {
      const std::string_view reason = plan::WhyOptionIsLeftOut(option);
      if (reason.empty()) options.push_back(option);
      if (!reason.empty()) notes_.push_back(std::format("{} is left out: {}", option, reason));
    }
    return plan::WithGuardOptions(options);
  }

 private:
  FlaggedCompile compile_;
  Words& notes_;
  PlanResolver resolver_;
};

std::string OptionList(const Words& options) {
  Words bare;
  for (const std::string& option : options) {
    if (option.find_first_of(kPipelinePunctuation) == std::string::npos)
      bare.push_back(option.substr(1));
  }
  return base::Join(bare, ";");
}

// The pass that gives some functions their own pipeline.
std::string ApartStep(const FunctionSettings& function, const CompileSettings& file,
                      const Words& file_options, PipelineMaker& maker) {
  CompileSettings settings{.passes = file.passes,
                           .is_verbatim = file.is_verbatim,
                           .plan = file.plan,
                           .fast_math = file.fast_math};
  settings.Override(function.settings);
  const plan::Pipeline pipeline = maker.Make(settings);
  Words options = maker.OptionsOf(pipeline, settings);
  std::erase_if(options, [&](const std::string& option) {
    return std::ranges::count(file_options, option) > 0;
  });
  for (const std::string& option : options) {
    if (!plan::IsForBackEndAlone(option) && !OptionList({option}).empty()) continue;
    throw base::InputError(
        std::format("{} can only be set for a whole file, not for the function {}", option,
                    function.names.front()));
  }
  return std::format(
      "passgym-apart<{}|{}|{}>({})", base::Join(function.names, ";"), OptionList(options),
      OptionList(file_options),
      plan::WithoutOptions(pipeline.Text(), [](const std::string&) { return true; }));
}

void AddPipeline(const plan::Pipeline& pipeline, const ClangJob& job, Words& flags) {
  if (!job.WritesIr()) flags.emplace_back("-disable-llvm-passes");
  const std::string text = pipeline.Text();
  // A hint of ours that cannot be followed is no fault of the user's code.
  if (text.find("passgym-loops<") != text.npos ||
      text.find("passgym-marked-loop<unroll>") != text.npos)
    flags.emplace_back("-Wno-pass-failed");
  for (size_t at = 0; at < text.size(); at += kLongestPiece) {
    base::Append(flags, {"-mllvm", std::format("-passgym-{}passes={}", job.WritesIr() ? "ir-" : "",
                                               text.substr(at, kLongestPiece))});
  }
}

void PrepareIr(const ClangJob& job, plan::Goal goal, Words& flags) {
  if (job.ReadsIr() && !job.Has("-save-temps=cwd") && !job.Has("-save-temps=obj"))
    base::Append(flags, {"-mllvm", "-passgym-first=" + plan::PrepareStep(goal)});
}

// Has the plugin hold the compile to the contract, with these `options` of ours in force.
void AddGuards(const Compile& compile, const FileSettings& file, plan::Goal goal,
               const Words& options, Words& flags) {
  const ClangJob& job = compile.list.jobs[compile.job];
  const CompileSettings& settings = file.settings;
  const auto is_exact = [](const FunctionSettings& function) {
    return function.settings.fast_math == "";
  };
  const bool keeps_floats =
      settings.fast_math.value_or("").empty() || std::ranges::any_of(file.functions, is_exact);
  const auto tell_plugin = [&](std::string_view name, const std::string& value) {
    base::Append(flags, {"-mllvm", std::format("-passgym-{}={}", name, value)});
  };
  flags.push_back("-fpass-plugin=" + service::PluginPath());
  tell_plugin("reference",
              plan::ProtectParameters(plan::ReferenceLevel(job.Level(), goal), keeps_floats));
  for (const std::string& option : options) tell_plugin("ours", option);
  // A search has seen where the guards act, and its user has not asked for any one decision.
  if (!settings.suggests && !settings.tuned_on) tell_plugin("tell", compile.warning_prefix);
}

}  // namespace

bool IsForDebugging(const ClangJob& job) { return job.Level() == "-O0" || job.Level() == "-Og"; }

bool LooksLikeDebugBuild(const ClangJob& job) {
  return job.Level().empty() && std::ranges::any_of(job.argv, [](const std::string& arg) {
           return arg.starts_with("-debug-info-kind=");
         });
}

CompileFlags FlagsFor(const Compile& compile, const FileSettings& file) {
  const ClangJob& job = compile.list.jobs[compile.job];
  const CompileSettings& settings = file.settings;
  const bool needs_pipeline = settings.NeedsPipeline() || !file.functions.empty();
  if (settings.predictor && needs_pipeline)
    throw base::InputError("predict cannot stand beside fast math or a [[function]] entry");
  const std::string unsupported = service::Clang::FlagWithOwnPasses(job.argv);
  if ((needs_pipeline || settings.predictor) && !unsupported.empty())
    throw base::InputError("a pipeline would leave out the work of " + unsupported);

  CompileFlags added{.driver_flags = settings.flags};
  std::string level = job.Level();
  if (settings.goal || (needs_pipeline && level.empty()))
    level = plan::BaselineLevel(settings.goal.value_or(plan::Goal::kSize));
  if (level != job.Level()) {
    added.driver_flags.insert(added.driver_flags.begin(), level);
    base::Append(added.driver_flags, FlagsToReadHeaderText(job));
  }

  const plan::Goal goal =
      level == plan::BaselineLevel(plan::Goal::kSize) ? plan::Goal::kSize : plan::Goal::kSpeed;
  PipelineMaker maker({compile, added.driver_flags, goal}, added.warnings);
  plan::Pipeline pipeline = needs_pipeline ? maker.Make(settings) : plan::Pipeline();
  // The command's own options stand, and LLVM would refuse some of them twice.
  const Words given = plan::LlvmOptionsIn(job.argv);
  Words options = maker.OptionsOf(pipeline, settings);
  for (const std::string& option : given) options.push_back(LlvmOption(option));
  options = plan::SettleOptions(options);
  Words ours = options;
  std::erase_if(ours, [&](const std::string& option) {
    if (std::ranges::count(given, option, LlvmOption) > 0) return true;
    const plan::Decision* decision = plan::DecisionForOption(option);
    if (!level.empty() || decision == nullptr || decision->guard == plan::Guard::kNone)
      return false;
    added.warnings.push_back(option + " is left out: its guard needs an -O level");
    return true;
  });
  for (const std::string& option : ours) base::Append(added.job_flags, {"-mllvm", option});
  if (settings.predictor && job.Has("-flto=thin")) added.driver_flags.emplace_back("-flto=full");
  if (settings.predictor && !job.Has("-flto=full") && !job.Has("-flto=thin")) {
    base::Append(added.job_flags,
                 PredictingCc1Flags(*settings.predictor, job.Level(), compile.command));
    for (const std::string& option : ours)
      base::Append(added.job_flags, {"-mllvm", "-passgym-ours=" + option});
    PrepareIr(job, goal, added.job_flags);
    return added;
  }
  if (needs_pipeline || level != job.Level() || (!ours.empty() && !level.empty()))
    AddGuards(compile, file, goal, ours, added.job_flags);
  if (!needs_pipeline) return added;

  // The first to take a function keeps it.
  for (const FunctionSettings& function : file.functions)
    pipeline.steps.insert(pipeline.steps.begin(), ApartStep(function, settings, options, maker));
  if (!file.functions.empty()) pipeline.steps.emplace_back("passgym-rejoin");
  PrepareIr(job, goal, added.job_flags);
  AddPipeline(pipeline, job, added.job_flags);
  if (job.Has("-flto=full") || job.Has("-flto=thin")) {
    added.warnings.emplace_back(
        "LTO optimises again when linking, and without the pipeline's back-end options, so its "
        "gain may be lost");
  }
  return added;
}

}  // namespace passgym::driver
