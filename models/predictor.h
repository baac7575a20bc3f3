// The inputs and outputs of a predictor's networks. Training and use both go through this.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/code_features.h"
#include "models/policy.h"

namespace passgym::models {

// For each of a part's choices, whether it holds at a site.
using Held = std::vector<bool>;

std::string_view NameOf(SiteRole role);

// None for a choice that no predictor makes.
std::optional<SiteRole> RoleOf(const plan::Choice& choice);

// The inputs ahead of the flips.
size_t FeatureCountOf(SiteRole role);

// What holds at a site before any flip.
Held StartOf(const Predictor& predictor, SiteRole role);

// Makes the choice, in place of any other of its decision, or takes it back.
void Flip(const plan::Choices& choices, size_t choice, Held& held);

// The site's features, and then 1 for each choice that is not as at the start. `site` names a
// function, or is empty for the module.
std::vector<float> InputOf(const ProgramFeatures& program, SiteRole role, const std::string& site,
                           const Held& start, const Held& held);

// The bytes that a gain of 1 stands for at a function or a callee. Chance gains grow with the root
// of the code's length. At the module, 1 stands for a hundredth of the cost.
double BytesOfUnit(const FunctionFeatures& function);

// Throws InputError unless its networks fit its choices, and those their sites.
void CheckPredictor(const Predictor& predictor);

}  // namespace passgym::models
