// Makes a plan for one program out of a portfolio's plans. Following a policy and training one both
// go through this.
#pragma once

#include <map>
#include <string>

#include "models/policy.h"
#include "search/evaluator.h"

namespace passgym::search {

// A plan of the functions' portfolio, for each function that has one.
using FunctionPlans = std::map<std::string, const plan::Plan*>;

void Assign(const plan::Plan& plan, const env::Functions& family, FunctionPlans& plans);

// Leaves out what the contract forbids, and choices that do not suit the program or its flags. Fast
// math, if it is allowed, comes first.
plan::Plan Assemble(const plan::Plan& module, const FunctionPlans& functions,
                    const env::Problem& problem, const env::CallGraph& graph);

// The gain, as in models/attempts.h, of each function of `before`. It is 0 for those that are tied
// to one that came or went.
std::map<std::string, double> GainsByFunction(const Evaluation& before, const Evaluation& after,
                                              const env::CallGraph& graph);

}  // namespace passgym::search
