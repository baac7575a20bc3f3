// Policies by name: a file, or one that comes with passgym. These throw InputError.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "models/policy.h"
#include "search/tune.h"

namespace passgym::search {

// The name of a pretrained policy, or else a file.
std::shared_ptr<const models::Policy> FindPolicy(const std::string& name);

// Whether FindPolicy has something to read.
bool IsPolicyName(const std::string& name);

// The pretrained one.
std::shared_ptr<const models::Policy> DefaultPolicy(const std::string& objective);

// For a suggestion. With no name it is the objective's default, and with neither the one for size.
// An objective that is empty becomes the policy's.
std::shared_ptr<const models::Policy> ChoosePolicy(const std::optional<std::string>& name,
                                                   std::string& objective);

// To seed a search. "none" gives null. So does no name, unless strategy and actions are the default
// ones, since whoever picks them wants to see what they find.
std::shared_ptr<const models::Policy> SeedingPolicy(const std::optional<std::string>& name,
                                                    const TuneOptions& options);

}  // namespace passgym::search
