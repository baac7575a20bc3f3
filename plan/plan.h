// A way to compile a program: an opening, and the choices made at some of its sites.
// docs/plans.md has the format.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plan/decisions.h"
#include "plan/site.h"

namespace passgym::plan {

// A decision as it is made at one site.
struct Choice {
  // From what Text gives. Throws InputError.
  static Choice Parse(std::string_view text);

  // Such as "frame-pointer", "not:frame-pointer", "sink@gvn.1" or "without-licm@2".
  std::string Text() const;

  // Null for passes and options that the table lacks.
  const Decision* decision() const { return DecisionOf(name); }

  // In its slot.
  std::vector<Effect> Effects() const;

  // Whether it acts only after the opening.
  bool ActsLast() const;

  Choice Negated() const { return {name, slot, !is_negated}; }

  auto operator<=>(const Choice&) const = default;

  std::string name;  // Of an alternative, or else module passes as for `opt`, or an LLVM option.
  std::string slot;  // Empty for the usual one. An omission has the number of one run, or nothing.
  bool is_negated = false;  // Whether it exempts a function from the module's choice.
};

using Choices = std::vector<Choice>;

struct Edit {
  Site site;
  Choice choice;
  bool removes = false;

  // Such as "+sink@gvn.1 at f".
  std::string Text() const;

  bool operator==(const Edit&) const = default;
};

struct Plan {
  // Clang's own passes.
  static Plan Baseline() { return {{"baseline"}}; }

  // Just the steps of this text, which has white space between them.
  static Plan OfSteps(std::string_view text);

  const Choices& At(const Site& site) const;
  const Choices& module() const { return At({}); }
  bool Has(const Site& site, const Choice& choice) const;

  // Where a decision is exclusive, its new choice takes the place of the old. Passes keep the order
  // in which they were added, and the rest follow in the table's order.
  void Add(const Site& site, const Choice& choice);
  // The same, but it goes last.
  void Append(const Site& site, const Choice& choice);
  void Remove(const Site& site, const Choice& choice);
  void Apply(const Edit& edit);

  // Puts fast math ahead of all else, unless it is there.
  void AddFastMath();

  // The edit that makes the choice hold at the site if it does not, and otherwise takes it back.
  Edit Flipping(const Site& site, const Choice& choice) const;

  // Its steps and choices. Of two plans that cost the same, the one with fewer is better.
  size_t Size() const;

  // Less the choices that make one function's code depend on another's.
  Plan WithFunctionsApart() const;

  // Less all but the opening and the module's choices, and so for any program.
  Plan ForModuleAlone() const;

  // With the steps that stand around and between the baseline's stages as choices in their slots.
  Plan WithStepsInSlots() const;

  // Whether the table has every step and choice.
  bool IsFromTable() const;

  // Throws InputError if a choice cannot be made at its site.
  void Validate() const;

  auto operator<=>(const Plan&) const = default;

  std::vector<std::string> opening;  // Steps: names from the table, or module passes as for `opt`.
  std::map<Site, Choices> choices;   // No list is empty.
};

// What turns the choices of one plan into those of another, their order aside.
std::vector<Edit> EditsBetween(const Plan& before, const Plan& after);

// With spaces between them, and back. ParseChoices throws InputError.
std::string ChoicesText(const Choices& choices);
Choices ParseChoices(std::string_view text);

}  // namespace passgym::plan
