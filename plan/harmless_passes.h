// Pipelines come from policies and files that people pass around, so they are data: none may have
// LLVM write a file or load code.
#pragma once

#include <string_view>

namespace passgym::plan {

// Throws InputError unless an option, such as "-unroll-count=4", is known to change only the code
// that is made.
void RequireHarmlessOption(std::string_view option);

// Throws InputError for any other option in `passes`, and for a pass that writes a file.
void RequireHarmless(std::string_view passes);

}  // namespace passgym::plan
