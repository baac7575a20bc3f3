// What training asks about a program. Questions and answers are JSON, to be stored, and to travel.
#pragma once

#include <vector>

#include <nlohmann/json.hpp>

#include "plan/plan_json.h"
#include "training/rank/mining.h"

namespace passgym::plan {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Action, name, passes)
}  // namespace passgym::plan

namespace passgym::training {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Level, is_by_function, for_functions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Winner, plan, merit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Example, features, weight)

// "examples", "start", ["winners", budget, seed] or ["gains", plan].
nlohmann::json AnswerQuestion(TrainingProgram& program, const nlohmann::json& question);

// For a cluster's node: an order with several questions, and the list of their answers.
nlohmann::json PricingOrder(const search::JobOptions& options, const service::Unit& unit,
                            const std::vector<plan::Action>& actions, const Level& level,
                            const std::vector<nlohmann::json>& questions);
nlohmann::json AnswerPricingOrder(const nlohmann::json& order, const base::Heartbeat& heartbeat);

}  // namespace passgym::training
