#include "search/per_function/ideas.h"

#include <algorithm>
#include <array>
#include <format>

#include "env/curated_passes.h"
#include "plan/safe_passes.h"

namespace passgym {
namespace {

using enum Idea::Kind;

struct Rated {
  std::string_view name;
  double promise;
};

struct Attribute {
  std::string_view name;
  double promise;
  std::string_view contrary_flag;  // The user's choice stands.

  std::string Pass() const { return std::format("passgym-attribute<{}>", name); }
};

constexpr auto kAttributes = std::to_array<Attribute>({
    {"frame-pointer", 4, "-fomit-frame-pointer"},
    {"no-minsize", 3},
    {"no-jump-tables", 4, "-fjump-tables"},
    {"no-tail-calls", 4, "-foptimize-sibling-calls"},
    {"no-red-zone", 1, "-mred-zone"},
    {"no-float", 3},
    {"tune=k8", 3, "-mtune="},
    {"tune=slm", 2, "-mtune="},
});

// The baseline's passes that are worth leaving out.
constexpr auto kOmissions = std::to_array<Rated>({
    {"licm", 16},
    {"indvars", 8},
    {"instcombine", 3},
    {"jump-threading", 4},
    {"simplifycfg", 5},
    {"gvn", 6},
    {"early-cse", 5},
    {"loop-unroll-full", 8},
    {"correlated-propagation", 4},
    {"vector-combine", 2},
    {"sroa", 1},
    {"tailcallelim", 2},
    {"slp-vectorizer", 3},
    {"mldst-motion", 2},
    {"aggressive-instcombine", 1},
    {"reassociate", 3},
    {"constraint-elimination", 1},
    {"loop-rotate", 5},
    {"simple-loop-unswitch", 2},
    {"loop-idiom", 5},
    {"bdce", 1},
    {"memcpyopt", 1},
    {"dse", 1},
    {"lower-expect", 1},
    {"div-rem-pairs", 1},
    {"loop-unroll", 1},
});

// Of the actions. Those that are not listed have 1.
constexpr auto kInsertions = std::to_array<Rated>({
    {"gvn-hoist", 3},
    {"sink", 2},
    {"lower-switch", 2},
    {"gvn", 2},
    {"loop-reduce", 4},
    {"break-crit-edges", 2},
    {"simplifycfg-no-speculation", 2},
    {"simplifycfg-hoist-sink", 2},
});

double PromiseOf(const Action& action) {
  const auto* rated = std::ranges::find(kInsertions, action.name, &Rated::name);
  return rated != kInsertions.end() ? rated->promise : 1;
}

// What is inside "function(...)", if that is the whole of the action.
std::optional<std::string> FunctionPassesOf(const Evaluator& evaluator, int action) {
  const std::string step = evaluator.PipelineOf({action}).steps.front();
  if (SplitPasses(step).size() > 1 || !HasOnlyFunctionPasses(step)) return std::nullopt;
  const size_t open = step.find('(');
  return step.substr(open + 1, step.size() - open - 2);
}

}  // namespace

bool MayGoBeyondActions(const Evaluator& evaluator) {
  return evaluator.Find("baseline-inline") &&
         std::ranges::all_of(CuratedPasses(), [&](const CuratedPass& pass) {
           return evaluator.Find(pass.name) || plan::AreLeftOut(pass.passes);
         });
}

bool IsVetoed(std::string_view pass, const Problem& problem) {
  const auto* attribute = std::ranges::find(kAttributes, pass, &Attribute::Pass);
  if (attribute == kAttributes.end()) return false;
  return problem.objective().source != Objective::Source::kObjectSize ||
         std::ranges::any_of(problem.unit()->program.flags, [&](const std::string& flag) {
           return !attribute->contrary_flag.empty() && flag.starts_with(attribute->contrary_flag);
         });
}

bool MayKeepFramePointer(const Evaluator& evaluator) {
  return MayGoBeyondActions(evaluator) && !IsVetoed(kFramePointer, evaluator.problem());
}

std::vector<Candidate> Openings(const Evaluator& evaluator) {
  if (!MayGoBeyondActions(evaluator)) return {evaluator.baseline()};
  const std::vector<std::vector<std::string_view>> plans = {
      {"baseline-early", "baseline-inline", "baseline-late"},
      {"baseline-early", "baseline-simplify", "baseline-late"},
      {"baseline-early", "baseline-inline"},
      {"baseline-early", "inline", "baseline-late"},
      {"baseline-early", "baseline-late"},
  };
  std::vector<Candidate> openings;
  for (std::vector<std::string_view> names : plans) {
    names.insert(names.begin(), kFastMathAction);
    Candidate& opening = openings.emplace_back();
    for (const std::string_view name : names) {
      if (const std::optional<int> action = evaluator.Find(name)) opening.push_back(*action);
    }
  }
  return openings;
}

std::vector<Idea> FunctionIdeas(const Evaluator& evaluator) {
  std::vector<Idea> ideas;
  for (int action = 0; action < evaluator.given_action_count(); ++action) {
    const std::optional<std::string> passes = FunctionPassesOf(evaluator, action);
    if (!passes) continue;
    ideas.push_back({kAppend, PromiseOf(evaluator.actions()[action]), *passes});
    ideas.push_back({kInsert, PromiseOf(evaluator.actions()[action]), *passes});
  }
  if (!MayGoBeyondActions(evaluator)) return ideas;
  for (const auto& [name, promise] : kOmissions) {
    ideas.push_back({kOmitEvery, promise, std::string(name)});
    ideas.push_back({kOmitOne, name == "instcombine" || name == "simplifycfg" ? 10 : promise / 2,
                     std::string(name)});
  }
  for (const Attribute& attribute : kAttributes) {
    if (!IsVetoed(attribute.Pass(), evaluator.problem()))
      ideas.push_back({kAttribute, attribute.promise, attribute.Pass()});
  }
  return ideas;
}

Candidate ModuleActions(const Evaluator& evaluator) {
  Candidate actions;
  for (int action = 0; action < evaluator.given_action_count(); ++action) {
    if (evaluator.objective().function_costs == nullptr || !FunctionPassesOf(evaluator, action))
      actions.push_back(action);
  }
  return actions;
}

}  // namespace passgym
