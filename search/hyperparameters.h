// The numbers that steer the strategies. They are read once, from the installed search.toml or from
// the file that PASSGYM_SEARCH names. These throw InputError if that lacks or garbles one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "plan/goal.h"
#include "plan/plan.h"

namespace passgym::search {

// A key of a table, such as "annealing.first_temperature".
double Hyperparameter(const std::string& key);
inline int WholeHyperparameter(const std::string& key) {
  return static_cast<int>(Hyperparameter(key));
}

// How often to try a choice, given by its name, at such a site. With `in_any_slot` it goes to a
// slot that is drawn, and not to its usual one.
double WeightOf(plan::Goal goal, plan::Site::Kind site, const std::string& name,
                bool in_any_slot = false);

// The module's choices that help more often than not.
const plan::Choices& UsualChoices(plan::Goal goal);

// Those of them that a search drops at once if that pays.
const plan::Choices& DoubtfulChoices(plan::Goal goal);

// Those of them that a portfolio's plans get too.
const plan::Choices& SureChoices(plan::Goal goal);

// The module's choices that are tried one by one before any is drawn.
const plan::Choices& FirstModuleMoves(plan::Goal goal);

// Each is tried at the start as the module's only choices, so that no result is worse than these.
const std::vector<plan::Choices>& PlainStarts(plan::Goal goal);

// Each is tried on every function at the start of a search.
const std::vector<plan::Choices>& FirstSweeps(plan::Goal goal);

// Changes with any of them.
base::Digest HyperparametersDigest();

}  // namespace passgym::search
