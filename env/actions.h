// The steps that an agent or a search chooses from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/action.h"
#include "service/api/goal.h"
#include "service/client/service.h"

namespace passgym {

// A built-in set, or one or more pass lists that make up one action. Their elements are LLVM's
// passes, its options, or the names of built-in actions.
struct ActionEntry {
  std::vector<std::string> passes;
  std::string name;    // If empty, the action is named after its passes.
  std::string origin;  // Such as "my.txt:3", for messages.
};

// A set's name, or the path of a file with an entry on each line. Throws InputError.
std::vector<ActionEntry> ReadActions(const std::string& set_or_file);

// The goal says what the default set is. Checks every pass with the service, unless it comes from a
// built-in set. Throws InputError.
std::vector<Action> MakeActions(const std::vector<ActionEntry>& entries, Service& service,
                                Goal goal = Goal::kSize);

// The steps of a pipeline's text. The service is not asked about one that passgym itself has
// spelled out, so its passes may not exist.
std::vector<Action> ActionsIn(std::string_view text, Service& service);

inline constexpr std::string_view kBaselineAction = "baseline";
inline constexpr std::string_view kFastMathAction = "fast-math";
inline constexpr std::string_view kProfileAction = "profile";
inline constexpr std::string_view kSpecializeAction = "specialize";

}  // namespace passgym
