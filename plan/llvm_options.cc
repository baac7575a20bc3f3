#include "plan/llvm_options.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include "plan/decisions.h"

namespace passgym::plan {
namespace {

// What guards add to the options of the table of decisions. All of these are plain values that each
// pass or back end reads afresh.
constexpr std::array kGuardsForPasses = {"-hints-allow-reordering", "-max-uses-for-sinking"};
constexpr std::array kGuardsForBackEnd = {"-combiner-use-tbaa", "-use-tbaa-in-sched-mi"};

std::string NameOf(const std::string& option) { return option.substr(0, option.find('=')); }

}  // namespace

std::vector<std::string> LlvmOptionsIn(const std::vector<std::string>& cc1_args) {
  std::vector<std::string> options;
  for (size_t i = 0; i + 1 < cc1_args.size(); ++i) {
    if (cc1_args[i] == "-mllvm") options.push_back(cc1_args[++i]);
  }
  return options;
}

std::vector<std::string> SettleOptions(const std::vector<std::string>& options) {
  std::map<std::string, std::string> by_name;
  for (const std::string& option : options) by_name[NameOf(option)] = option;
  std::vector<std::string> settled;
  settled.reserve(by_name.size());
  for (const auto& [name, option] : by_name) settled.push_back(option);
  return settled;
}

bool IsForBackEndAlone(const std::string& option) {
  const plan::Decision* decision = plan::DecisionForOption(option);
  if (decision != nullptr) return decision->form == plan::Form::kBackEndOption;
  return std::ranges::count(kGuardsForBackEnd, NameOf(option)) > 0;
}

std::vector<std::string> LastingOptions(const std::vector<std::string>& options) {
  const bool all_reset = std::ranges::all_of(options, [](const std::string& option) {
    return plan::DecisionForOption(option) != nullptr || IsForBackEndAlone(option) ||
           std::ranges::count(kGuardsForPasses, NameOf(option)) > 0;
  });
  return all_reset ? std::vector<std::string>() : options;
}

}  // namespace passgym::plan
