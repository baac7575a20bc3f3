#include "benchmarks/campaign/workbench.h"

#include <algorithm>
#include <format>
#include <regex>

#include "base/text.h"
#include "env/baseline_stages.h"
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

}  // namespace

Workbench::Workbench(const std::shared_ptr<Service>& service, const Subject& subject,
                     const Assignment& assignment, bool has_guards)
    : has_guards_(has_guards),
      facts_(subject.facts),
      problem_(FindObjective(assignment.goal == Goal::kSize ? "size" : "runtime"), service,
               LoadFor(service, subject, assignment), {}),
      executor_(*assignment.target, subject, ShellWords(assignment.setting)),
      actions_(MakeActions(ReadActions("default"), *service, Goal::kSpeed)) {
  const bool is_own = IsOwn(assignment.program);
  if (!is_own && instructions() > kMaxInstructions) throw InputError("it is too large");
  if (!is_own && instructions() < kMinInstructions) throw InputError("it is too small");
  reference_ = CompilePlainly(*problem_.unit(), Format::kObject, service->options());
  expected_ = executor_.RunAlone(reference_, is_own ? kLongestOwnRun : kLongestReference);
  if (expected_.timed_out) throw InputError("it is too slow");
  if (!expected_.Passed()) throw InputError("the reference fails: " + expected_.end);
  if (!is_own && std::regex_search(expected_.out, std::regex("0x(55|7f|4[08])[0-9a-f]{6}")))
    throw InputError("it prints an address");
  functions_ = ParseFunctions(Session(service, problem_.unit()).Read(View::kFunctions));
}

Pipeline Workbench::PipelineOf(const Recipe& recipe) {
  return Spell(recipe, [&](std::string_view action) {
    auto known = passes_by_action_.find(action);
    if (known == passes_by_action_.end()) {
      known = passes_by_action_.emplace(action, PassesOf(action)).first;
    }
    return known->second;
  });
}

Session Workbench::After(const Pipeline& pipeline) {
  if (has_guards_) return problem_.After(pipeline);
  Pipeline bare = pipeline;
  bare.steps.insert(bare.steps.begin(), "passgym-unguarded");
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

// Problem::StepFor would add guards, and profiles only programs for this machine with a manifest.
std::string Workbench::PassesOf(std::string_view action) {
  if (action == kProfileAction) return ProfileStep(ProfileRuns());
  if (action == kSpecializeAction) {
    return facts_.empty() ? SpecializeStep(ProfileRuns()) : "passgym-specialize<" + facts_ + ">";
  }
  const std::string& passes = FindByName(actions_, action, "action").passes;
  const BaselineStage* stage = FindBaselineStage(passes);
  return stage != nullptr ? stage->cut(*problem_.unit()) : passes;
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
