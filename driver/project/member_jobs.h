// A Job for each way in which the build compiles one member. Whatever its flags, a setting is
// compared with the member's baseline, and run beside it if the member can run.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "driver/project/figures.h"
#include "driver/project/members.h"
#include "search/job.h"

namespace passgym::driver {

class MemberJobs {
 public:
  // Throws InputError if the member does not load.
  MemberJobs(const Member& member, search::JobOptions options,
             std::shared_ptr<service::Service> service);

  // The plan, with the steps that it takes from this member.
  Setting SettingFor(plan::Plan plan);

  // Quickly, over the baseline's cost. Infinite if it fails.
  double Ratio(const Setting& setting);

  // With care, and on clang's own object file: a figure for each variant, or for each of its cases.
  // Throws CompilerFailure, or InputError for passes that do not exist.
  std::vector<Figure> Settle(const Setting& setting);

  // Of a link, with the stock one.
  LinkFigures Compare(const Setting& setting);

  // Changes with the sources, their headers, and the flags.
  std::string Digest();

  env::Problem& problem() { return JobFor(0).problem(); }

 private:
  search::Job& JobFor(size_t variant, const std::vector<std::string>& flags = {});
  plan::Plan PlanFor(search::Job& job, const Setting& setting) const;

  const Member& member_;
  search::JobOptions options_;
  std::shared_ptr<service::Service> service_;
  std::map<std::pair<size_t, std::vector<std::string>>, search::Job>
      jobs_;                            // By variant and added flags.
  std::map<size_t, double> baselines_;  // By variant.
};

}  // namespace passgym::driver
