// Delta debugging on a pipeline's passes, at any depth of nesting.
#pragma once

#include <functional>
#include <string>

namespace passgym::search {

// A part of `passes` that still `fails`, from which no one pass can be taken away, unless the limit
// on tries came first. Empty if it fails with no pass at all.
std::string Reduce(const std::string& passes, const std::function<bool(const std::string&)>& fails);

}  // namespace passgym::search
