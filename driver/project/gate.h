// Lets through only the choices with which the project still builds and passes its check.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/project/members.h"

namespace passgym {

// Why these choices fail, if they do. The baseline does not.
using Attempt = std::function<std::optional<std::string>(std::span<const Choice>)>;

// Finds each culprit by bisection and gives it the baseline. Of two that fail only together, that
// is the later. A failure that does not come again blames none. Returns the culprits' failures by
// place. The last attempt is with the choices that are left. Throws InputError if by then even the
// baseline fails, or if attempts keep failing by chance.
std::map<size_t, std::string> Gate(std::vector<Choice>& choices, const Attempt& attempt);

}  // namespace passgym
