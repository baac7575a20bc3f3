#include "plan/own_steps.h"

#include <array>

#include "base/text.h"

namespace passgym::plan {
namespace {

struct FastMathFlag {
  std::string_view name;
};

constexpr auto kFastMathFlags = std::to_array<FastMathFlag>(
    {{"fast"}, {"reassoc"}, {"nnan"}, {"ninf"}, {"nsz"}, {"arcp"}, {"contract"}, {"afn"}});

}  // namespace

std::string FastMathStep(const std::string& flags) {
  if (flags.empty()) return "";
  std::vector<std::string> names = base::Split(flags, ',');
  for (std::string& name : names)
    name = base::FindByName(kFastMathFlags, base::Trim(name), "fast-math flag").name;
  return "passgym-fast-math<" + base::Join(names, ";") + ">";
}

std::string PrepareStep(Goal goal) {
  return goal == Goal::kSize ? "passgym-prepare" : "passgym-prepare<speed>";
}

std::string ProtectParameters(std::string_view level, bool keeps_floats) {
  return std::string(level.substr(1)) + (keeps_floats ? "" : ";fast-math");
}

}  // namespace passgym::plan
