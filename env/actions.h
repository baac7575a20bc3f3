// The steps that an agent or a search chooses from.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "service/client/service.h"
#include "service/client/unit.h"

namespace passgym {

struct Action {
  std::string name;
  // A list of module passes. The baseline and its stages, which depend on the flags, are in it by
  // name.
  std::string passes;
};

// A built-in set, or one or more pass lists that make up one action. Their elements are LLVM's
// passes or the names of built-in actions.
struct ActionEntry {
  std::vector<std::string> passes;
  std::string name;    // If empty, the action is named after its passes.
  std::string origin;  // Such as "my.txt:3", for messages.
};

// A set's name, or the path of a file with an entry on each line. Throws InputError.
std::vector<ActionEntry> ReadActions(const std::string& set_or_file);

// Checks every pass with the service, unless it comes from a built-in set. Throws InputError.
std::vector<Action> MakeActions(const std::vector<ActionEntry>& entries, Service& service);

// The step that each action takes on this program.
std::vector<std::string> StepsFor(std::span<const Action> actions, const Unit& unit);

inline constexpr std::string_view kBaselineAction = "baseline";

}  // namespace passgym
