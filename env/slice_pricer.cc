#include "env/slice_pricer.h"

#include <array>
#include <format>
#include <utility>

#include "base/text.h"
#include "service/api/slice.h"

namespace passgym::env {
namespace {

// With no more calls than this, inlining one decides whether the callee stays.
constexpr int kFewCalls = 2;

// Without minsize, the inliner may take a callee of about this many instructions.
constexpr double kLargestInlinedAtLevel = 120;

std::string Listed(const Functions& functions) {
  return base::Join({functions.begin(), functions.end()}, ";");
}

bool IsForcedInline(const plan::Choices& choices) {
  return std::ranges::any_of(choices, [](const plan::Choice& choice) {
    return choice.name == "inline=always" || choice.name == "inline=yes";
  });
}

bool HasLevel(const plan::Choices& choices) {
  return std::ranges::any_of(choices, [](const plan::Choice& choice) {
    return choice.decision() != nullptr && choice.decision()->form == plan::Form::kLevel;
  });
}

// The plan for these functions, as plans to run one after another: the opening with the module's
// choices and those that act inside it; each function's first added pass; its second, and so on;
// and the attributes. A new choice leaves the earlier parts as they were, so they are remembered.
std::vector<plan::Plan> InParts(const plan::Plan& plan, const Functions& functions) {
  std::vector<plan::Plan> parts = {plan.ForModuleAlone().WithFunctionsApart()};
  plan::Plan attributes;
  for (const std::string& function : functions) {
    size_t turn = 0;
    for (auto site = plan.choices.lower_bound({function});
         site != plan.choices.end() && site->first.function == function; ++site) {
      for (const plan::Choice& choice : site->second) {
        const plan::Decision* decision = choice.decision();
        const bool is_pass = decision == nullptr || decision->form == plan::Form::kFunctionPass;
        const bool overrides_module =
            choice.is_negated ||
            (!is_pass && std::ranges::count(plan.module(), decision, &plan::Choice::decision) > 0);
        if (overrides_module || !choice.ActsLast()) {
          parts.front().choices[site->first].push_back(choice);
        } else if (is_pass) {
          if (++turn == parts.size()) parts.emplace_back();
          parts[turn].choices[site->first].push_back(choice);
        } else {
          attributes.choices[site->first].push_back(choice);
        }
      }
    }
  }
  parts.push_back(std::move(attributes));
  return parts;
}

}  // namespace

SlicePricer::SlicePricer(Problem& problem, const CallGraph& graph, service::FunctionList left)
    : problem_(&problem), graph_(&graph) {
  SetLeft(std::move(left));
}

void SlicePricer::SetLeft(service::FunctionList left) {
  left_ = std::move(left);
  instructions_.clear();
  for (const auto& [function, facts] : left_)
    instructions_[function] = static_cast<double>(facts.instructions);
}

Functions SlicePricer::CallersOf(const std::string& function) const {
  Functions callers;
  for (const auto& [caller, facts] : left_) {
    if (facts.calls.contains(function)) callers.insert(caller);
  }
  return callers;
}

Functions SlicePricer::Reach(const plan::Site& site, bool is_inlining) const {
  const bool is_left = left_.contains(site.function);
  Functions reach =
      is_left ? Functions{site.function} : graph_->Hosts(site.function, instructions_);
  if (!is_inlining) return reach;
  if (site.callee.empty()) {
    reach.merge(graph_->Hosts(site.function, instructions_));
  } else if (left_.contains(site.callee)) {
    Functions callers = CallersOf(site.callee);
    int calls = 0;
    for (const std::string& caller : callers) calls += left_.at(caller).calls.at(site.callee);
    if (calls <= kFewCalls) reach.merge(callers);
  }
  return reach;
}

// A function that is left needs its body too if it has been inlined at some call, or may be now.
Functions SlicePricer::Kept(const Functions& reach, const plan::Plan& plan) const {
  Functions kept;
  for (std::vector open(reach.begin(), reach.end()); !open.empty();) {
    const std::string function = std::move(open.back());
    open.pop_back();
    if (kept.contains(function) || !graph_->functions().contains(function)) continue;
    std::map<std::string, int> calls;
    for (const std::string& member : graph_->GoneInto(function, instructions_)) {
      kept.insert(member);
      for (const auto& [callee, count] : graph_->functions().at(member).calls)
        calls[callee] += count;
      for (auto site = plan.choices.lower_bound({member});
           site != plan.choices.end() && site->first.function == member; ++site) {
        if (IsForcedInline(site->second)) open.push_back(site->first.callee);
      }
    }
    const std::map<std::string, int>& remaining =
        left_.contains(function) ? left_.at(function).calls : calls;
    const bool has_level = HasLevel(plan.module()) || HasLevel(plan.At({function}));
    for (const auto& [callee, count] : calls) {
      if (has_level && left_.contains(callee) && instructions_.at(callee) <= kLargestInlinedAtLevel)
        open.push_back(callee);
      if (!remaining.contains(callee) || remaining.at(callee) < count ||
          IsForcedInline(plan.At({callee})))
        open.push_back(callee);
    }
  }
  return kept;
}

std::shared_ptr<const service::Unit> SlicePricer::Slice(const Functions& kept,
                                                        service::Loader& loader) {
  if (summarized_ == nullptr) {
    service::Session session = problem_->Start();
    session.Apply(std::format("{}({})", service::kSummarizePass,
                              problem_->StepFor({.passes = std::string(plan::kBaselineAction)})));
    summarized_ = loader.Freeze(session);
  }
  Functions called;
  for (const std::string& function : kept) {
    if (!left_.contains(function)) continue;
    Functions callers = CallersOf(function);
    callers.erase(function);
    if (callers.empty() || !std::ranges::includes(kept, callers)) called.insert(function);
  }
  service::Session session(problem_->service(), summarized_);
  session.Apply(
      std::array{std::format("{}<{}|{}>", service::kSlicePass, Listed(kept), Listed(called))},
      std::array{service::View::kBitcode});
  return loader.Freeze(session);
}

SlicePricer::Priced SlicePricer::Price(const std::shared_ptr<const service::Unit>& slice,
                                       const Functions& kept, const plan::Plan& plan,
                                       const Priced& known) const {
  Priced priced;
  for (plan::Plan& part : InParts(plan, kept)) {
    const size_t place = priced.parts.size();
    const bool is_known = place < known.parts.size() && known.parts[place]->plan == part;
    priced.parts.push_back(is_known ? known.parts[place]
                                    : std::make_shared<Part>(part, problem_->Lower(part).pipeline));
  }
  const plan::Pipeline& first = priced.parts.front()->pipeline;
  service::Session session = problem_->contract().Resume(slice, first.Options());
  // One at a time, since a part that changes nothing leads back to steps that are remembered.
  for (const auto& part : priced.parts) session.Apply(part->pipeline.steps);
  priced.functions = session.Functions();
  priced.functions.erase(std::string(service::kOutsideCaller));
  service::FunctionList changed;
  for (const auto& [function, facts] : priced.functions) {
    const auto same = known.functions.find(function);
    if (same != known.functions.end() && same->second.digest == facts.digest) {
      priced.costs[function] = known.costs.at(function);
    } else {
      changed.emplace(function, facts);
    }
  }
  if (!changed.empty()) priced.costs.merge(problem_->objective().function_costs(session, changed));
  return priced;
}

service::FunctionCosts SlicePricer::Change(const Functions& reach, const plan::Plan& before,
                                           const plan::Plan& after, service::Loader& loader) {
  Functions kept = Kept(reach, after);
  if (kept.empty()) return {};
  kept.merge(Kept(reach, before));
  if (kept != kept_) {
    std::shared_ptr<const service::Unit> slice = Slice(kept, loader);
    priced_ = Price(slice, kept, before, {});
    slice_ = std::move(slice);
    kept_ = std::move(kept);
  }
  Priced next = Price(slice_, kept_, after, priced_);
  service::FunctionCosts drops;
  for (const auto& [function, cost] : priced_.costs) {
    if (next.functions.contains(function)) continue;
    drops[function] = cost;
    left_.erase(function);
    instructions_.erase(function);
  }
  for (const auto& [function, facts] : next.functions) {
    const auto old = priced_.functions.find(function);
    const bool is_new = old == priced_.functions.end();
    if (!is_new && old->second.digest == facts.digest) continue;
    drops[function] = (is_new ? 0 : priced_.costs.at(function)) - next.costs.at(function);
    // The slice lists only the calls to functions that have a body in it.
    service::FunctionFacts& whole = left_[function];
    std::erase_if(whole.calls, [&](const auto& call) { return kept_.contains(call.first); });
    whole.calls.insert(facts.calls.begin(), facts.calls.end());
    whole.instructions = facts.instructions;
    instructions_[function] = static_cast<double>(facts.instructions);
  }
  priced_ = std::move(next);
  return drops;
}

}  // namespace passgym::env
