// The plans that a search or an agent may make: the sites of a program, and the choices at each.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "env/call_graph.h"
#include "env/problem.h"

namespace passgym::env {

struct Space {
  // A choice in its usual slot.
  struct Offer {
    plan::Choice choice;
    plan::Form form;

    bool Fits(plan::Site::Kind site) const;
    bool NeedsLoop() const;
    bool TiesFunctions() const {
      return choice.decision() != nullptr && choice.decision()->TiesFunctions();
    }
  };

  // What serves the goal on any program: the openings and the module's choices.
  static Space ForAnyProgram(plan::Goal goal);

  // What Of offers with these actions on one program or another.
  static Space Offering(plan::Goal goal, std::span<const plan::Action> actions);

  // All that suits the program. Unless the actions include the default set, it keeps to them and to
  // the baseline. Throws CompilerFailure.
  static Space Of(Problem& problem, std::span<const plan::Action> actions);

  // Keeps to the module's choices whose passes need no plugin.
  void KeepToLlvmsPasses(Problem& problem);

  // Null if it is not on offer.
  const Offer* Find(std::string_view name) const;

  // The module, and then each function with its calls and loops.
  std::vector<plan::Site> Sites() const;
  std::vector<plan::Site> CallsAndLoopsOf(const std::string& function) const;

  // The edits that make the offer's `choice` for a function, or take it back. Until inlining is
  // over, a function's code is still spread over its family, so `members` is that or the function
  // alone.
  std::vector<plan::Edit> EditsFor(const Offer& offer, const plan::Choice& choice,
                                   const plan::Plan& plan, const std::string& function,
                                   const Functions& members,
                                   const service::FunctionCosts& left) const;

  // Those between stages that it uses.
  std::vector<std::string> StageSlots() const;

  plan::Goal goal = plan::Goal::kSize;
  std::vector<std::vector<std::string>> openings;  // The first is clang's own.
  std::vector<Offer> offers;
  bool has_table = true;  // Whether it goes beyond the user's actions.
  bool has_fast_math = false;
  // Whether a link has code that was not compiled for size, such as Rust's standard library.
  bool has_code_for_speed = false;
  CallGraph graph;  // Of the unoptimised program. Empty unless the objective prices functions.
  std::function<std::vector<plan::Run>(const std::vector<std::string>& opening)> runs_of =
      [](const auto&) { return std::vector<plan::Run>(); };
};

// False if the choice could not change the cost, or would go against the user's flags.
bool Suits(const plan::Choice& choice, const Problem& problem);

// False too if its guard would pass over all of these functions.
bool Suits(const plan::Choice& choice, const Problem& problem,
           const service::FunctionList& functions);

}  // namespace passgym::env
