// A plan as passgym.toml holds it. docs/launcher.md has the keys.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/toml_field.h"
#include "plan/plan.h"

namespace passgym::driver {

// The passes that `profile` and `specialize` stand for, which came from a run of the program.
using RecordedSteps = std::map<std::string, std::string, std::less<>>;

struct StoredPlan {
  // One key's share of the plan, which has words that only LLVM can check.
  struct Unchecked {
    std::string place;  // Such as "passgym.toml:7".
    plan::Plan part;

    bool operator==(const Unchecked&) const = default;
  };

  plan::Plan plan = plan::Plan::Baseline();
  RecordedSteps steps;
  std::vector<Unchecked> unchecked;

  bool operator==(const StoredPlan&) const = default;
};

inline constexpr std::string_view kPlanKeys[] = {"opening", "module", "profile", "specialize",
                                                 "sites"};

// From an entry of the file `path`, and the tables that hold its sites. Throws InputError.
StoredPlan ReadPlan(const base::TomlField& entry, std::span<const base::TomlField> sites,
                    const std::string& path);

// Whether it has this step in its opening or as a choice of the module.
bool HasStep(const plan::Plan& plan, std::string_view name);

}  // namespace passgym::driver
