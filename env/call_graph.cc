#include "env/call_graph.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace passgym::env {

CallGraph::CallGraph(service::FunctionList functions) : functions_(std::move(functions)) {
  for (const auto& [caller, facts] : functions_) {
    for (const auto& [callee, count] : facts.calls) callers_.emplace(callee, caller);
  }
}

Functions CallGraph::Hosts(const std::string& function, const service::FunctionCosts& left) const {
  Functions hosts;
  Functions seen = {function};
  for (std::vector<std::string> open = {function}; !open.empty();) {
    auto [edge, end] = callers_.equal_range(open.back());
    open.pop_back();
    for (; edge != end; ++edge) {
      if (!seen.insert(edge->second).second) continue;
      if (left.contains(edge->second)) {
        hosts.insert(edge->second);
      } else {
        open.push_back(edge->second);
      }
    }
  }
  return hosts;
}

Functions CallGraph::GoneInto(const std::string& function,
                              const service::FunctionCosts& left) const {
  Functions gone = {function};
  for (std::vector<std::string> open = {function}; !open.empty();) {
    const auto caller = functions_.find(open.back());
    open.pop_back();
    if (caller == functions_.end()) continue;
    for (const auto& [callee, count] : caller->second.calls) {
      if (!left.contains(callee) && gone.insert(callee).second) open.push_back(callee);
    }
  }
  return gone;
}

std::map<std::string, Functions> CallGraph::Families(const service::FunctionCosts& left) const {
  std::map<std::string, Functions> families;
  for (const auto& [function, cost] : left) families[function] = {function};
  for (const auto& [function, facts] : functions_) {
    if (left.contains(function)) continue;
    const Functions hosts = Hosts(function, left);
    if (hosts.size() == 1) families[*hosts.begin()].insert(function);
  }
  return families;
}

bool CallGraph::HasLoop(const Functions& functions) const {
  return std::ranges::any_of(functions, [&](const std::string& function) {
    const auto found = functions_.find(function);
    return found == functions_.end() || found->second.loops > 0;
  });
}

}  // namespace passgym::env
