// Episodes that build a plan, site by site. The last step compiles and judges the whole object, and
// pays what makes the episode's rewards add up to that object's saving.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "env/environment_base.h"

namespace passgym::env {

// A copy starts without the session, and makes its own when it needs one.
struct SessionOnDemand : std::optional<service::Session> {
  SessionOnDemand() = default;
  SessionOnDemand(const SessionOnDemand& /*other*/) : optional() {}
  SessionOnDemand& operator=(const SessionOnDemand&) = delete;
  ~SessionOnDemand() = default;
};

class SiteEnvironment : public EnvironmentBase {
 public:
  // If the whole fails or breaks the contract, the sites at fault are left out of the plan. The
  // return is then no more than it would have been with them.
  StepResult Step(std::span<const int> actions) final;

  Info StateInfo() const override;
  bool HasEnded() const final;
  bool HasJustChanged() final { return has_just_changed_; }
  service::Session& session() final;
  plan::Plan plan() final;
  std::string EarlierIr() final;

 protected:
  SiteEnvironment(service::Loader loader, std::shared_ptr<const Rules> rules)
      : EnvironmentBase(std::move(loader), std::move(rules)) {}

  const plan::Plan& current_plan() const { return plan_; }

  void Adopt(plan::Plan plan);

  // A plan that decides nothing gives clang's own code, which needs no guards.
  service::Session SessionFor(const plan::Plan& plan);

  // These compile the whole, and throw CompilerFailure if that fails or breaks the contract.
  double JudgedCost();
  void AdoptIfSound(plan::Plan plan);

  // The whole object's cost, as far as the steps so far tell. Steps are paid for lowering it.
  double estimate() const { return estimate_; }
  void LowerEstimate(double saved, StepResult& result);
  void CountCompile() {
    ++compiles_;
    NoteCompile();
  }

 private:
  void Begin(bool is_new_program) final;
  void Replay(const SavedEnvironment& saved) final;

  virtual void BeginWalk(bool is_new_program) = 0;
  virtual bool HasSiteLeft() const = 0;
  virtual std::string SiteName() const = 0;
  virtual bool EstimatesSteps() const = 0;

  // One action for each row. A CompilerFailure ends the episode.
  virtual void Take(std::span<const int> actions, StepResult& result) = 0;

  void Finish(StepResult& result);
  double JudgedCost(service::Session& whole);
  double CostWithFaults();
  void LeaveOutFaults(StepResult& result);

  plan::Plan plan_;
  plan::Plan earlier_plan_;
  SessionOnDemand whole_;
  std::optional<double> judged_cost_;
  double estimate_ = 0;
  int64_t compiles_ = 0;  // By this episode alone.
  bool has_just_changed_ = false;
  bool is_at_end_ = false;  // If Finish is interrupted, the next step takes it up again.
  bool has_ended_ = false;
};

}  // namespace passgym::env
