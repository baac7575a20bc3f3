// The functions that a module defines and would emit, and which of them call which.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "models/feature_names.h"

namespace passgym::service {

struct FunctionFacts {
  base::Digest digest;  // Of its name, attributes and body.
  int64_t instructions = 0;
  bool suits_ipra = false;  // Callers may count on the registers that it leaves alone.
  bool suits_outliner = false;
  int loops = 0;
  std::map<std::string, int> calls;  // How often it calls each function that the module defines.
};

// Maps of functions are keyed by PipelineName.
using FunctionList = std::map<std::string, FunctionFacts>;

// Each function's part of a cost.
using FunctionCosts = std::map<std::string, double>;

struct FunctionSizes {
  FunctionCosts all;
  FunctionCosts unwind;  // The part of `all` that is the function's entry in .eh_frame.
};

// The form in which View::kFunctions travels.
std::string SerializeFunctions(const FunctionList& functions);
FunctionList ParseFunctions(const std::string& text);

struct CodeCounts {
  models::FeatureCounts features;
  models::AutophaseCounts autophase;
};

using FunctionCounts = std::map<std::string, CodeCounts>;

// The form in which View::kFunctionCounts travels.
std::string SerializeFunctionCounts(const FunctionCounts& functions);
FunctionCounts ParseFunctionCounts(std::string_view bytes);

}  // namespace passgym::service
