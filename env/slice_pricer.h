// Estimates what a change of plan saves, by compiling a slice of the module: the functions that the
// change is for, and those that are inlined into them. See service/api/slice.h.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "env/space.h"
#include "service/client/loader.h"

namespace passgym::env {

// A copy goes on independently. The problem and the graph must outlive it.
class SlicePricer {
 public:
  // `left` has the functions that the plan leaves.
  SlicePricer(Problem& problem, const CallGraph& graph, service::FunctionList left);

  // The functions whose code a choice at the site can change, as far as that is likely.
  Functions Reach(const plan::Site& site, bool is_inlining) const;

  // The drop in cost of each function whose IR differs, of which `reach` are to be looked at. The
  // plan has to be `before` now, and is `after` from then on, unless this throws CompilerFailure.
  service::FunctionCosts Change(const Functions& reach, const plan::Plan& before,
                                const plan::Plan& after, service::Loader& loader);

  const service::FunctionList& left() const { return left_; }
  void SetLeft(service::FunctionList left);

  // The functions whose bodies a slice needs, for those in `reach` to compile as under the plan.
  Functions Kept(const Functions& reach, const plan::Plan& plan) const;

  // Throws CompilerFailure.
  std::shared_ptr<const service::Unit> Slice(const Functions& kept, service::Loader& loader);

 private:
  struct Part {
    plan::Plan plan;
    plan::Pipeline pipeline;
  };

  struct Priced {
    std::vector<std::shared_ptr<const Part>> parts;
    service::FunctionList functions;
    service::FunctionCosts costs;
  };

  Functions CallersOf(const std::string& function) const;
  Priced Price(const std::shared_ptr<const service::Unit>& slice, const Functions& kept,
               const plan::Plan& plan, const Priced& known) const;

  Problem* problem_;
  const CallGraph* graph_;
  service::FunctionList left_;
  service::FunctionCosts instructions_;  // Of the same functions.
  std::shared_ptr<const service::Unit> summarized_;
  Functions kept_;
  std::shared_ptr<const service::Unit> slice_;
  Priced priced_;  // Under the current plan.
};

}  // namespace passgym::env
