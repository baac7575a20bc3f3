#include "env/space.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "env/action_sets.h"
#include "plan/suits.h"

namespace passgym::env {
namespace {

using plan::Form;

bool IncludesDefaultSet(std::span<const plan::Action> actions) {
  return std::ranges::all_of(DefaultActions(plan::Goal::kSize), [&](const plan::Action& action) {
    return std::ranges::count(actions, action.passes, &plan::Action::passes) > 0;
  });
}

Space WholeTable(plan::Goal goal) {
  Space space{.goal = goal};
  for (const plan::Decision& decision : plan::Decisions()) {
    if (!decision.Serves(goal)) continue;
    for (const plan::Alternative& alternative : decision.alternatives) {
      if (decision.form == Form::kOpening) {
        space.openings.push_back(base::Split(alternative.name, ' '));
      } else {
        space.offers.push_back({{alternative.name}, decision.form});
      }
    }
  }
  if (space.openings.empty()) space.openings = {plan::Plan::Baseline().opening};
  return space;
}

Space::Offer OfferFor(const plan::Action& action) {
  const plan::Choice choice{plan::NameForAction(action)};
  if (const plan::Decision* decision = choice.decision()) return {choice, decision->form};
  const bool is_step = choice.Effects().front().kind == plan::Effect::Kind::kStep;
  return {choice, is_step ? Form::kModulePass : Form::kFunctionPass};
}

Space TableIfIncluded(plan::Goal goal, std::span<const plan::Action> actions) {
  if (IncludesDefaultSet(actions)) return WholeTable(goal);
  return {.goal = goal, .openings = {plan::Plan::Baseline().opening}, .has_table = false};
}

void AddOwnActions(std::span<const plan::Action> actions, Space& space) {
  const std::vector<plan::Action> usual =
      space.has_table ? DefaultActions(space.goal) : std::vector<plan::Action>();
  for (const plan::Action& action : actions) {
    const Space::Offer offer = OfferFor(action);
    if (std::ranges::count(usual, action) == 0 && space.Find(offer.choice.name) == nullptr &&
        action.passes != plan::kFastMathAction)
      space.offers.push_back(offer);
  }
}

bool HasCodeForSpeed(Problem& problem) {
  if (!problem.unit()->is_merged) return false;
  service::Session session = problem.Start();
  session.Apply("function(passgym-attribute<minsize>)");
  return session.history().back().changed;
}

}  // namespace

bool Space::Offer::Fits(plan::Site::Kind site) const {
  if (const plan::Decision* decision = choice.decision()) return decision->Fits(site);
  return site == plan::Site::Kind::kModule ||
         (site == plan::Site::Kind::kFunction && form == Form::kFunctionPass);
}

bool Space::Offer::NeedsLoop() const {
  const std::string& name = choice.name;
  return std::ranges::any_of(
      std::array{"loop", "licm", "lnicm", "indvars", "lcssa"},
      [&](const char* word) { return name.find(word) < name.find_first_of("<,"); });
}

Space Space::ForAnyProgram(plan::Goal goal) {
  Space space = WholeTable(goal);
  std::erase_if(space.offers,
                [](const Offer& offer) { return !offer.Fits(plan::Site::Kind::kModule); });
  return space;
}

Space Space::Offering(plan::Goal goal, std::span<const plan::Action> actions) {
  Space space = TableIfIncluded(goal, actions);
  AddOwnActions(actions, space);
  return space;
}

Space Space::Of(Problem& problem, std::span<const plan::Action> actions) {
  const Objective& objective = problem.objective();
  Space space = TableIfIncluded(objective.goal, actions);
  if (objective.function_costs != nullptr) space.graph = CallGraph(problem.Start().Functions());
  std::erase_if(space.offers, [&](const Offer& offer) {
    return !Suits(offer.choice, problem, space.graph.functions());
  });
  AddOwnActions(actions, space);
  std::erase_if(space.offers, [&](const Offer& offer) {
    const plan::Alternative* alternative = plan::FindAlternative(offer.choice.name);
    const std::optional<std::string> passes =
        alternative != nullptr ? alternative->AsStep() : offer.choice.name;
    return passes && problem.StepFor({.passes = *passes}) == plan::Pipeline().Text();
  });
  space.has_fast_math = !problem.liberties().fast_math.empty();
  space.has_code_for_speed = space.Find("minsize") != nullptr && HasCodeForSpeed(problem);
  space.runs_of = [&problem](const std::vector<std::string>& opening) {
    return plan::RunsOfOpening(opening, std::bind_front(&Problem::Define, &problem));
  };
  return space;
}

void Space::KeepToLlvmsPasses(Problem& problem) {
  graph = CallGraph();
  std::erase_if(offers, [&](const Offer& offer) {
    const plan::Plan plan{openings.front(), {{{}, {offer.choice}}}};
    return !offer.Fits(plan::Site::Kind::kModule) ||
           problem.Lower(plan).pipeline.Text().find("passgym-") != std::string::npos;
  });
}

const Space::Offer* Space::Find(std::string_view name) const {
  const auto found = std::ranges::find(
      offers, name, [](const Offer& offer) -> auto& { return offer.choice.name; });
  return found != offers.end() ? &*found : nullptr;
}

std::vector<plan::Site> Space::Sites() const {
  std::vector<plan::Site> sites(1);
  for (const auto& [function, facts] : graph.functions()) {
    sites.push_back({function});
    std::ranges::move(CallsAndLoopsOf(function), std::back_inserter(sites));
  }
  return sites;
}

std::vector<plan::Site> Space::CallsAndLoopsOf(const std::string& function) const {
  std::vector<plan::Site> sites;
  const auto found = graph.functions().find(function);
  if (found == graph.functions().end()) return sites;
  for (int loop = 1; loop <= found->second.loops; ++loop) sites.push_back({function, "", loop});
  for (const auto& [callee, count] : found->second.calls) {
    for (int call = 1; call <= count && callee != function; ++call)
      sites.push_back({function, callee, call});
  }
  return sites;
}

std::vector<plan::Edit> Space::EditsFor(const Offer& offer, const plan::Choice& choice,
                                        const plan::Plan& plan, const std::string& function,
                                        const Functions& members,
                                        const service::FunctionCosts& left) const {
  plan::Edit edit = offer.form == Form::kFunctionPass ? plan::Edit{{function}, choice}
                                                      : plan.Flipping({function}, choice);
  const bool needs_loop = offer.NeedsLoop();
  std::vector<plan::Edit> edits;
  for (const std::string& member : members) {
    if (needs_loop && !graph.HasLoop(graph.GoneInto(member, left))) continue;
    edit.site = {member};
    edits.push_back(edit);
  }
  return edits;
}

std::vector<std::string> Space::StageSlots() const {
  if (!has_table) return {plan::kStartSlot, plan::kEndSlot};
  return {std::begin(plan::kStageSlots), std::end(plan::kStageSlots)};
}

bool Suits(const plan::Choice& choice, const Problem& problem) {
  const plan::Decision* decision = RowOf(choice);
  if (decision == nullptr) return true;
  const service::Unit& unit = *problem.unit();
  const bool is_for_back_end = decision->form == Form::kAttribute ||
                               decision->form == Form::kBackEndOption ||
                               (decision->IsOption() && decision->goals == plan::Goals::kSize);
  const Objective& objective = problem.objective();
  const bool counts_bytes = objective.source == Objective::Source::kObjectSize;
  return (!is_for_back_end || objective.goal == plan::Goal::kSpeed || counts_bytes) &&
         (!decision->needs_link || counts_bytes) &&
         plan::Suits(choice,
                     {unit.cc1_args.at(1), unit.is_merged, unit.program.flags, unit.LlvmOptions()});
}

bool Suits(const plan::Choice& choice, const Problem& problem,
           const service::FunctionList& functions) {
  const plan::Decision* decision = RowOf(choice);
  const auto is_in_reach = [&](const auto& function) {
    return decision->guard == plan::Guard::kKnownClobbers ? function.second.suits_ipra
                                                          : function.second.suits_outliner;
  };
  return Suits(choice, problem) && (decision == nullptr || !decision->TiesFunctions() ||
                                    std::ranges::any_of(functions, is_in_reach));
}

}  // namespace passgym::env
