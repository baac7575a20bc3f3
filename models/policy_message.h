// A policy as the Policy message of policy.proto.
#pragma once

#include <string>

#include "models/policy.h"

namespace passgym::models {

// Its scorers are networks or neighbours.
std::string EncodePolicy(const Policy& policy);

// Throws InputError, also for another version of the features.
Policy DecodePolicy(const std::string& bytes);

}  // namespace passgym::models
