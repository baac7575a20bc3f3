// Lets through only the settings with which the project still builds and passes its check.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/project/members.h"

namespace passgym::driver {

// Why these settings fail, if they do. The baseline does not.
using Attempt = std::function<std::optional<std::string>(std::span<const Setting>)>;

// Finds each culprit by bisection and gives it the baseline. Of two that fail only together, that
// is the later. A failure that does not come again blames none. Returns the culprits' failures by
// place. The last attempt is with the settings that are left. Throws InputError if by then even the
// baseline fails, or if attempts keep failing by chance.
std::map<size_t, std::string> Gate(std::vector<Setting>& settings, const Attempt& attempt);

}  // namespace passgym::driver
