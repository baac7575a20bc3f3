#include "plan/site.h"

#include <charconv>
#include <format>

#include "base/text.h"
#include "plan/function_names.h"

namespace passgym::plan {
namespace {

// A name as IR has it stands for the one that a pipeline has.
std::string FunctionNamed(const std::string& name) {
  const bool is_ours = name.find('@') != name.npos && std::ranges::all_of(name, [](char c) {
                         return c == '@' || IsPlainInName(c);
                       });
  return is_ours ? name : PipelineName(name);
}

}  // namespace

Site Site::Parse(std::string_view name) {
  const std::vector<std::string> parts = base::Split(base::Trim(name), ':');
  const bool is_call = parts.size() == 4 && base::Lowercase(parts[1]) == "call";
  const bool is_loop = parts.size() == 3 && base::Lowercase(parts[1]) == "loop";
  if (!parts.empty() && std::ranges::count(parts, "") == 0) {
    Site site{FunctionNamed(parts.front()), is_call ? FunctionNamed(parts[2]) : ""};
    if (parts.size() == 1) return site;
    const std::string& digits = parts.back();
    const char* end = digits.data() + digits.size();
    if ((is_call || is_loop) && std::from_chars(digits.data(), end, site.number).ptr == end &&
        site.number > 0)
      return site;
  }
  throw base::InputError(std::format(
      "'{:.100}' is not a site; write FUNCTION, FUNCTION:call:CALLEE:N or FUNCTION:loop:N, "
      "with names as in IR and N from 1",
      name));
}

std::string Site::Name() const {
  if (number == 0) return function;
  return std::format("{}:{}:{}", function, callee.empty() ? "loop" : "call:" + callee, number);
}

}  // namespace passgym::plan
