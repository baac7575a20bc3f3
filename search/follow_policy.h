// Spends a budget on what a policy thinks best.
//
// A ranking policy first tries plans for the whole module. With the best of them, it tries other
// choices on every function at once, since one compile prices them all. The last try gives each
// function its best. A stepping policy plays its best episode, and then draws others.
#pragma once

#include <memory>
#include <utility>

#include "models/policy.h"
#include "search/program_evaluator.h"
#include "search/strategy.h"

namespace passgym::search {

// Throws InputError if the policy is for another goal.
void CheckPolicySuits(const models::Policy& policy, const env::Objective& objective);

// Empty if the policy was trained with this version, or one that differs only in its patch level.
std::string LlvmWarning(const models::Policy& policy, const std::string& llvm);

// Tries at most `tries` plans, and fewer if the policy runs out of them.
void FollowPolicy(const models::Policy& policy, ProgramEvaluator& evaluator, int tries,
                  base::Rng& rng);

// What FollowPolicy would try first. It generates no code for that.
plan::Plan TopPlan(const models::Policy& policy, env::Problem& problem);

// It takes only a ProgramEvaluator.
class PolicyStrategy final : public Strategy {
 public:
  explicit PolicyStrategy(std::shared_ptr<const models::Policy> policy)
      : policy_(std::move(policy)) {}
  void Search(Evaluator& evaluator, base::Rng& rng) override;

 private:
  std::shared_ptr<const models::Policy> policy_;
};

}  // namespace passgym::search
