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

namespace passgym {

// Throws InputError if the policy is for another goal.
void CheckPolicySuits(const Policy& policy, const Objective& objective);

// Empty if the policy was trained with this version, or one that differs only in its patch level.
std::string LlvmWarning(const Policy& policy, const std::string& llvm);

// Tries at most `tries` plans, and fewer if the policy runs out of them.
void FollowPolicy(const Policy& policy, ProgramEvaluator& evaluator, int tries, Rng& rng);

// What FollowPolicy would try first. It generates no code for that.
plan::Plan TopPlan(const Policy& policy, Problem& problem);

// It takes only a ProgramEvaluator.
class PolicyStrategy final : public Strategy {
 public:
  explicit PolicyStrategy(std::shared_ptr<const Policy> policy) : policy_(std::move(policy)) {}
  void Search(Evaluator& evaluator, Rng& rng) override;

 private:
  std::shared_ptr<const Policy> policy_;
};

}  // namespace passgym
