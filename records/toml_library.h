// Include toml++ only through this. Its parser asserts things that bad input such as `a = [}`
// makes false, and under NDEBUG it has the compiler assume them. Without either, it refuses well.
#pragma once

#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")
