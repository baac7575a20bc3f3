// Links with clang and the program's link flags. Both throw InputError with the linker's words.
#pragma once

#include <string>

#include "service/client/service_options.h"
#include "service/client/unit.h"

namespace passgym::service {

// The content of an executable whose code is shifted by `offset` bytes.
std::string LinkExecutable(const Unit& unit, const std::string& object, int offset,
                           const ServiceOptions& options);

// The content of a shared library that provides what a kernel takes from its link flags. Empty if
// there are none.
std::string LinkLibraries(const Unit& unit, const ServiceOptions& options);

}  // namespace passgym::service
