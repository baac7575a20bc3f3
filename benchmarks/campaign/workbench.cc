#include "benchmarks/campaign/workbench.h"

#include <algorithm>
#include <format>
#include <regex>

#include "base/text.h"
#include "env/space.h"
#include "plan/safe_passes.h"
#include "service/api/profile.h"
#include "service/client/loader.h"

namespace passgym::campaign {
namespace {

// What makes a program worth its cost. Our own are always taken.
constexpr int64_t kMinInstructions = 30;
constexpr int64_t kMaxInstructions = 6000;
constexpr Seconds kLongestReference{0.3};
constexpr Seconds kLongestOwnRun{20};

std::shared_ptr<const Unit> LoadFor(std::shared_ptr<Service> service, const Subject& subject,
                                    const Assignment& assignment) {
  if (!subject.targets.empty() && std::ranges::count(subject.targets, assignment.target->name) == 0)
    throw InputError("it is for other targets");
  Program program = subject.program;
  program.main.reset();
  program.flags = {std::format("--target={}", assignment.target->triple)};
  Append(program.flags, ShellWords(assignment.setting));
  Append(program.flags, subject.program.flags);
  try {
    return Loader(std::move(service), assignment.goal).Load(program);
  } catch (const InputError& error) {
    throw InputError("clang refuses it: " + FirstError(error.what()));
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

Workbench::Workbench(const std::shared_ptr<Service>& service, const Subject& subject,
                     const Assignment& assignment, bool has_guards)
    : has_guards_(has_guards),
      facts_(subject.facts),
      problem_(FindObjective(assignment.goal == Goal::kSize ? "size" : "runtime"), service,
               LoadFor(service, subject, assignment), {}),
      executor_(*assignment.target, subject, ShellWords(assignment.setting)) {
  const bool is_own = IsOwn(assignment.program);
  if (!is_own && instructions() > kMaxInstructions) throw InputError("it is too large");
  if (!is_own && instructions() < kMinInstructions) throw InputError("it is too small");
  reference_ = CompilePlainly(*problem_.unit(), Format::kObject, service->options());
  expected_ = executor_.RunAlone(reference_, is_own ? kLongestOwnRun : kLongestReference);
  if (expected_.timed_out) throw InputError("it is too slow");
  if (!expected_.Passed()) throw InputError("the reference fails: " + expected_.end);
  if (!is_own && std::regex_search(expected_.out, std::regex("0x(55|7f|4[08])[0-9a-f]{6}")))
    throw InputError("it prints an address");
  const Space space{.graph = CallGraph(ParseFunctions(After({}).Read(View::kFunctions)))};
  for (const plan::Site& site : space.Sites()) sites_[site.kind()].push_back(site);
}

Pipeline Workbench::PipelineOf(const Group& group) {
  const Definitions definitions = std::bind_front(&Workbench::Define, this);
  return plan::Lower(group.ToPlan(definitions), definitions).pipeline;
}

Session Workbench::After(const Pipeline& pipeline) {
  if (has_guards_) return problem_.After(pipeline);
  Pipeline bare{{"passgym-unguarded"}};
  std::ranges::transform(pipeline.steps, std::back_inserter(bare.steps), WithoutGuards);
  return Session::After(problem_.service(), problem_.unit(), bare);
}

void Workbench::Judge(Session& session) {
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

std::string Workbench::Replay(Session& session) {
  const Pipeline whole = has_guards_ ? problem_.Spell(session) : session.pipeline();
  return ReplayCommand(*problem_.unit(), whole, problem_.service()->options(), "wrong.o") +
         " &&\n" + executor_.Command("wrong.o");
}

// A Problem profiles only programs for this machine that have a manifest.
std::string Workbench::Define(std::string_view name) {
  if (name == kProfileAction) return ProfileStep(ProfileRuns());
  if (name != kSpecializeAction) return problem_.Define(name);
  return facts_.empty() ? SpecializeStep(ProfileRuns()) : "passgym-specialize<" + facts_ + ">";
}

const std::vector<std::string>& Workbench::ProfileRuns() {
  if (profile_runs_) return *profile_runs_;
  profile_runs_.emplace();
  try {
    Session session = After({{"passgym-instrument,default<O1>"}});
    Outcome outcome = executor_.RunAlone(session.Object(), kLongestOwnRun);
    if (outcome.Passed() && !outcome.profile.empty()) profile_runs_->push_back(outcome.profile);
  } catch (const CompilerFailure&) {
    profile_runs_->clear();
  }
  return *profile_runs_;
}

}  // namespace passgym::campaign
