// A deterministic stand-in for run time, which runs nothing and so suits any target.
//
// The IR is walked with the call's arguments to find how often each edge is taken (profile.h). The
// back end carries those weights to the machine blocks, and LLVM's machine code analyser prices
// each loop (function_cost.h). Every load is taken to hit the first-level cache.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include <llvm/Target/TargetMachine.h>

namespace passgym::service {

// An entry point and the values of its integer arguments, by position, in one call.
struct AssumedCall {
  std::string function;
  std::map<unsigned, int64_t> arguments;
};

// The geometric mean over `calls` of the estimated cycles of one call, which are at least 1. With
// no calls: `main` if there is one, or else the sum over the externally visible functions. Code is
// generated once for each call. Throws CompilerFailure, or InputError if the target has no
// scheduling model or a call does not fit the module.
double EstimateCycles(std::string_view bitcode, llvm::TargetMachine& machine,
                      std::span<const AssumedCall> calls);

}  // namespace passgym::service
