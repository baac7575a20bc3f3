#pragma once

#include <format>
#include <source_location>

#include "base/errors.h"

namespace passgym::base {

// For what holds unless passgym has a fault. It is on in every build, since going on could give a
// wrong result.
inline void Assert(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds)
    throw Error(std::format("internal error: an invariant of {} does not hold (line {})",
                            where.function_name(), where.line()));
}

}  // namespace passgym::base
