// Spends a few tries where a predictor is least sure. The first is its own plan. Each later one
// tests the flips that are worth most, at the module or at every function at once, and keeps those
// that pay.
#pragma once

#include "models/policy.h"
#include "search/program_evaluator.h"

namespace passgym::search {

plan::Plan PredictedPlan(const models::Predictor& predictor, env::Problem& problem);

void FollowPredictor(const models::Predictor& predictor, ProgramEvaluator& evaluator, int tries);

}  // namespace passgym::search
