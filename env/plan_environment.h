// Plan-v0: an agent makes choices at the module, at each function with its calls and loops, and at
// the module again. With several rows, the first is the module's and each other has one function.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "env/site_environment.h"
#include "env/site_features.h"
#include "env/slice_pricer.h"

namespace passgym::env {

class PlanEnvironment final : public SiteEnvironment {
 public:
  PlanEnvironment(service::Loader loader, std::shared_ptr<const Rules> rules)
      : SiteEnvironment(std::move(loader), std::move(rules)) {}

  std::vector<bool> ActionMasks() const override;
  Observation OwnObservation() const override;
  int64_t Workload(int action) override;
  std::unique_ptr<EnvironmentBase> Clone() override {
    return std::make_unique<PlanEnvironment>(*this);
  }

  // The walk of an episode on this program whose module has the plan's opening and choices.
  SiteWalk WalkFor(const plan::Plan& plan);

 private:
  // Where a row is. One that waits, or has finished, is nowhere.
  struct Cursor {
    size_t stop = 0;
    std::vector<bool> legal;
    double saved = 0;
    bool has_just_changed = false;
  };

  void BeginWalk(bool is_new_program) override;
  bool HasSiteLeft() const override;
  std::string SiteName() const override;
  bool EstimatesSteps() const override { return rules().pays_each_step; }
  void Take(std::span<const int> actions, StepResult& result) override;

  Cursor CursorAt(size_t stop) const;
  void Choose(std::span<const int> actions, const std::vector<size_t>& rows, StepResult& result);
  service::FunctionCosts Price(plan::Plan next, const Functions& reach, bool is_at_module);
  void Advance(const std::vector<size_t>& rows);
  void LeaveModule();

  std::shared_ptr<const Space> space_;
  std::shared_ptr<const service::FunctionSizes> baseline_sizes_;
  std::shared_ptr<const SiteWalk> walk_;
  std::shared_ptr<const CodeSummary> code_;
  std::optional<SlicePricer> pricer_;  // Once the module's first choices are made.
  std::vector<std::optional<Cursor>> rows_;
};

}  // namespace passgym::env
