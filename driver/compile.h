// One source of a call to the compiler, and what clang would run on it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/clang_jobs.h"
#include "plan/goal.h"
#include "service/client/clang.h"

namespace passgym::driver {

struct Compile {
  const service::Clang& clang;
  const std::vector<std::string>& command;
  const JobList& list;
  size_t job;
  std::string_view input;  // Standard input.
  std::string warning_prefix;
};

// A compile with more flags for clang. Each answer takes a run of clang, so it is found when it is
// first needed. These throw InputError.
class FlaggedCompile {
 public:
  FlaggedCompile(const Compile& compile, std::vector<std::string> flags, plan::Goal goal)
      : compile_(compile), flags_(std::move(flags)), goal_(goal) {}

  const ClangJob& Job();

  // As a Unit has them.
  const std::string& Baseline();
  const std::string& PrintedBaseline();

  const Compile& compile() const { return compile_; }
  const std::vector<std::string>& flags() const { return flags_; }
  plan::Goal goal() const { return goal_; }

 private:
  const Compile& compile_;
  std::vector<std::string> flags_;
  plan::Goal goal_;
  std::optional<ClangJob> job_;
  std::optional<std::string> baseline_;
  std::optional<std::string> printed_baseline_;
};

}  // namespace passgym::driver
