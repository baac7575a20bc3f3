// The bytes of a policy file. docs/policies.md has the format. These throw InputError.
#pragma once

#include <string>

#include "models/predictor_file.h"

namespace passgym::models {

Policy ParsePolicyFile(const std::string& bytes);
std::string PolicyFileOf(const Policy& policy);

}  // namespace passgym::models
