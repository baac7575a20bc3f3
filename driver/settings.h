// What the launcher is told to do with a file or a function.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/stored_plan.h"
#include "plan/goal.h"

namespace passgym::driver {

// What cannot stand in a parameter of a pass.
inline constexpr std::string_view kPipelinePunctuation = "(),;<>| \t\r\n";

// What is absent is left to settings of lower rank, and lists add to theirs.
struct CompileSettings {
  std::optional<plan::Goal> goal;        // Its level replaces the command's.
  std::optional<std::string> passes;     // As for `passgym apply`.
  bool is_verbatim = false;              // Whether they are exactly as for `opt`.
  std::optional<StoredPlan> plan;        // In place of `passes`.
  std::optional<std::string> tuned_on;   // If `project tune` chose either.
  bool suggests = false;                 // For the goal, in place of `passes`.
  std::optional<std::string> predictor;  // A policy's name or path, in place of `passes`.
  std::optional<std::string> fast_math;  // As in Liberties.
  std::vector<std::string> llvm_options;
  std::vector<std::string> flags;  // For clang, after the command's own.

  void Override(const CompileSettings& higher);

  // That of `plan` or `passes`, or else the baseline. It is not yet Resolved.
  plan::Plan GivenPlan() const;

  // Whether clang's own passes will not do.
  bool NeedsPipeline() const;

  bool operator==(const CompileSettings&) const = default;
};

struct FunctionSettings {
  std::vector<std::string> names;  // Patterns.
  CompileSettings settings;
};

struct FileSettings {
  CompileSettings settings;
  std::vector<FunctionSettings> functions;  // Of two that name a function, the later holds.

  bool IsEmpty() const { return settings == CompileSettings() && functions.empty(); }
};

// "size" or "runtime". Throws InputError.
plan::Goal GoalNamed(std::string_view objective);
std::string_view NameOf(plan::Goal goal);

// With one dash in front, however many it had. Throws InputError.
std::string LlvmOption(std::string_view text);

}  // namespace passgym::driver
