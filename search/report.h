// The outcome of tuning a program or of applying a plan to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "env/objective.h"
#include "models/policy.h"
#include "search/link_changes.h"
#include "service/api/failure.h"

namespace passgym::search {

struct Report {
  struct Case {
    std::string name;
    service::Speedup speedup;
  };

  std::string program;
  const env::Objective* objective = nullptr;
  bool is_linked = false;
  bool is_measured = true;  // If not, there is no baseline and no cost.
  double baseline = 0;
  double cost = 0;
  std::optional<service::BytesByKind> baseline_bytes;  // If the cost is bytes.
  std::optional<service::BytesByKind> bytes;
  std::vector<FunctionChange> functions;    // If it is linked.
  std::optional<service::Speedup> speedup;  // If the objective is timed,
  std::vector<Case> cases;                  // and then for each case too.
  plan::Plan plan;
  std::string passes;                // In `opt -passes` syntax.
  std::vector<std::string> actions;  // The same by name, if a search found it.
  std::vector<std::string> opt_args;
  std::vector<std::string> codegen_args;
  std::string command;  // Reproduces the result with stock tools.
  int evaluations = 0;
  std::string reference;            // The level of the build that it was judged against.
  bool checked = false;             // Whether the result was run and compared with the baseline.
  std::string check;                // What that covered, or why it was not run.
  std::optional<double> tolerance;  // For floats, if they need not be equal bit for bit.
  bool interrupted = false;
  std::string llvm;
  std::string policy;  // The one that was asked, if any.
  std::vector<std::string> notes;
  std::string remarks;                     // A line for each, if the flags ask for them.
  std::string trace;                       // JSON Lines, if they were asked for.
  std::vector<service::Failure> failures;  // Of rejected candidates.

  // As a fraction of the baseline.
  double Saving() const { return baseline == 0 ? 0 : 1 - cost / baseline; }

  // Names it, and warns if it was trained with another LLVM.
  void NotePolicy(const models::Policy& asked);

  std::string ToJson() const;
};

nlohmann::ordered_json ToJson(const std::optional<service::BytesByKind>& bytes);

}  // namespace passgym::search
