// Where the code of each source function ends up after inlining, as far as a search can tell from
// the unoptimised call graph and from which functions are left.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "service/api/function_list.h"

namespace passgym::env {

using Functions = std::set<std::string>;

inline bool Overlap(const Functions& few, const Functions& many) {
  return std::ranges::any_of(few,
                             [&](const std::string& function) { return many.contains(function); });
}

class CallGraph {
 public:
  CallGraph() = default;
  explicit CallGraph(service::FunctionList functions);

  // Those among `left` that call it, directly or through functions that are gone.
  Functions Hosts(const std::string& function, const service::FunctionCosts& left) const;

  // The function itself, and those that it calls, directly or not, and that are gone.
  Functions GoneInto(const std::string& function, const service::FunctionCosts& left) const;

  // For each function in `left`: itself, and those that are gone into it alone.
  std::map<std::string, Functions> Families(const service::FunctionCosts& left) const;

  // True if any of them has one, or is not known.
  bool HasLoop(const Functions& functions) const;

  const service::FunctionList& functions() const { return functions_; }

 private:
  service::FunctionList functions_;
  std::multimap<std::string, std::string> callers_;
};

}  // namespace passgym::env
