// What to minimise.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "service/client/session.h"

namespace passgym {

struct Objective {
  std::string_view name;
  std::string_view environment_id;
  std::string_view unit;
  // Whether the cost is that of the object file, so that clang's own object settles it.
  bool measures_object;
  double (*cost)(Session& session);
};

std::span<const Objective> Objectives();

// Throws InputError.
const Objective& FindObjective(std::string_view name);

// The program after the passes of `clang -Oz`.
Session BaselineSession(std::shared_ptr<Service> service, std::shared_ptr<const Unit> unit);

}  // namespace passgym
