// Measured times, for programs whose manifest says how to run them.
#pragma once

#include <memory>
#include <span>

#include "service/client/service.h"
#include "tools/track/product.h"

namespace passgym::track {

// Each of `builds` has what one compiler made of the program's parts. Its entry point gets a time,
// or the reason for having none: a result that differs from clang -O3's is such a reason. Code for
// another kind of machine gets neither.
// With no `service`, it only notes which code would be timed.
void TimeProgram(const service::Program& program, const std::vector<std::span<Product>>& builds,
                 const std::shared_ptr<service::Service>& service);

}  // namespace passgym::track
