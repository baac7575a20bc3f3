#include "benchmarks/campaign/workbench.h"

#include <algorithm>
#include <format>
#include <regex>

#include "base/text.h"
#include "driver/predict_flags.h"
#include "env/space.h"
#include "plan/safe_passes.h"
#include "service/api/profile.h"
#include "service/client/loader.h"
#include "service/client/lto.h"

namespace passgym::campaign {
namespace {

// What makes a program worth its cost. Our own are always taken.
constexpr int64_t kMinInstructions = 30;
constexpr int64_t kMaxInstructions = 6000;
constexpr base::Seconds kLongestReference{0.3};
constexpr base::Seconds kLongestOwnRun{20};

std::shared_ptr<const service::Unit> LoadFor(std::shared_ptr<service::Service> service,
                                             const Subject& subject, const Assignment& assignment) {
  if (!subject.targets.empty() &&
      std::ranges::count(subject.targets, assignment.target->Machine()) == 0)
    throw base::InputError("it is for other targets");
  service::Program program = subject.program;
  program.main.reset();
  program.flags = {std::format("--target={}", assignment.target->triple)};
  base::Append(program.flags, base::ShellWords(assignment.setting));
  base::Append(program.flags, subject.program.flags);
  if (assignment.target->links) {
    if (subject.is_shared) throw base::InputError("it is a shared library");
    program.flags.emplace_back("-flto");
    program.link_flags = FlagsToLink(subject);
    program.link_flags.emplace_back("-Wl,--gc-sections");
    if (!subject.main.empty()) program.more_sources = {subject.main};
  }
  try {
    return service::Loader(std::move(service), assignment.goal).Load(program);
  } catch (const base::InputError& error) {
    throw base::InputError("clang refuses it: " + base::FirstError(error.what()));
  }
}

// The first line that differs.
std::string OutputDifference(const std::string& got, const std::string& wanted) {
  const size_t same = std::ranges::mismatch(got, wanted).in1 - got.begin();
  const size_t start = same == 0 ? 0 : got.rfind('\n', same - 1) + 1;
  const auto line = [&](const std::string& text) {
    std::string part = text.substr(start, std::min<size_t>(text.find('\n', start) - start, 100));
    std::ranges::replace_if(part, [](char c) { return c < ' ' || c > '~'; }, '?');
    return part;
  };
  return std::format("prints '{}' for '{}'", line(got), line(wanted));
}

// Lowering puts some passes behind a guard.
std::string WithoutGuards(const std::string& step) {
  static const std::regex guarded(std::string(plan::kGuardPass) + "<([^,()]*)>");
  return step.find(plan::kGuardPass) == step.npos ? step : std::regex_replace(step, guarded, "$1");
}

}  // namespace

Workbench::Workbench(const std::shared_ptr<service::Service>& service, const Subject& subject,
                     const Assignment& assignment, bool has_guards)
    : has_guards_(has_guards),
      facts_(subject.facts),
      problem_(env::FindObjective(assignment.goal == plan::Goal::kSize ? "size" : "runtime"),
               service, LoadFor(service, subject, assignment), {}),
      executor_(*assignment.target, subject, base::ShellWords(assignment.setting)) {
  const bool is_own = IsOwn(assignment.program);
  if (!is_own && instructions() > kMaxInstructions) throw base::InputError("it is too large");
  if (!is_own && instructions() < kMinInstructions) throw base::InputError("it is too small");
  reference_ =
      service::CompilePlainly(*problem_.unit(), service::Format::kObject, service->options());
  expected_ = executor_.RunAlone(reference_, is_own ? kLongestOwnRun : kLongestReference);
  if (expected_.timed_out) throw base::InputError("it is too slow");
  if (!expected_.Passed()) throw base::InputError("the reference fails: " + expected_.end);
  if (!is_own && std::regex_search(expected_.out, std::regex("0x(55|7f|4[08])[0-9a-f]{6}")))
    throw base::InputError("it prints an address");
  const env::Space space{.graph = env::CallGraph(After({}).Functions())};
  for (const plan::Site& site : space.Sites()) sites_[site.kind()].push_back(site);
}

plan::Pipeline Workbench::PipelineOf(const Group& group) {
  const plan::Definitions definitions = std::bind_front(&Workbench::Define, this);
  return plan::Lower(group.ToPlan(definitions), definitions).pipeline;
}

service::Session Workbench::After(const plan::Pipeline& pipeline) {
  if (has_guards_) return problem_.After(pipeline);
  plan::Pipeline bare{{"passgym-unguarded"}};
  std::ranges::transform(pipeline.steps, std::back_inserter(bare.steps), WithoutGuards);
  return service::Session::After(problem_.service(), problem_.unit(), bare);
}

void Workbench::Judge(service::Session& session) {
  if (has_guards_) problem_.Judge(session);
}

std::vector<std::string> Workbench::Symptoms(std::span<const std::string> objects) const {
  std::vector<std::string> symptoms;
  for (const Outcome& outcome : executor_.Run(objects, reference_, expected_)) {
    if (outcome.IsSameAs(expected_)) {
      symptoms.emplace_back();
    } else {
      symptoms.push_back(outcome.Passed() ? OutputDifference(outcome.out, expected_.out)
                                          : outcome.end);
    }
  }
  return symptoms;
}

std::string Workbench::Predicted(const std::string& predictor) const {
  service::Unit unit = *problem_.unit();
  if (!unit.link) {
    base::Append(unit.clang_flags, driver::StockCompileFlags(predictor));
    return service::CompilePlainly(unit, service::Format::kObject, problem_.service()->options());
  }
  const base::TempDir scratch;
  std::vector<std::string> command = service::StockLinkCommand(unit, scratch / "linked");
  base::Append(command, driver::StockLinkFlags(predictor));
  const std::string text = unit.program.text.value_or("");
  const base::RunResult result = base::RunProcess(command, {.input = text});
  if (!result.status.ok()) throw base::InputError(result.Complaint("clang"));
  return base::ReadFile(scratch / "linked", SIZE_MAX);
}

std::string Workbench::Replay(service::Session& session) {
  const plan::Pipeline whole = has_guards_ ? problem_.Spell(session) : session.pipeline();
  return service::ReplayCommand(*problem_.unit(), whole, problem_.service()->options(), "wrong.o") +
         " &&\n" + executor_.Command("wrong.o");
}

// A Problem profiles only programs for this machine that have a manifest.
std::string Workbench::Define(std::string_view name) {
  if (name == plan::kProfileAction) return service::ProfileStep(ProfileRuns());
  if (name != plan::kSpecializeAction) return problem_.Define(name);
  return facts_.empty() ? service::SpecializeStep(ProfileRuns())
                        : "passgym-specialize<" + facts_ + ">";
}

const std::vector<std::string>& Workbench::ProfileRuns() {
  if (profile_runs_) return *profile_runs_;
  profile_runs_.emplace();
  try {
    service::Session session = After({{"passgym-instrument,default<O1>"}});
    Outcome outcome = executor_.RunAlone(session.Object(), kLongestOwnRun);
    if (outcome.Passed() && !outcome.profile.empty()) profile_runs_->push_back(outcome.profile);
  } catch (const service::CompilerFailure&) {
    profile_runs_->clear();
  }
  return *profile_runs_;
}

}  // namespace passgym::campaign
