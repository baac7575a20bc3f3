#include "search/per_function/size_options.h"

#include <algorithm>

#include "base/text.h"

namespace passgym {
namespace {

std::string NameOf(const std::string& option) {
  const size_t start = std::min(option.find_first_not_of('-'), option.size());
  return option.substr(start, option.find('=') - start);
}

bool Sets(const OptionGroup& group, const std::string& option) {
  return std::ranges::any_of(group.settings, [&](const OptionGroup::Setting& setting) {
    return std::ranges::count(Split(setting.options, ' '), NameOf(option), NameOf) > 0;
  });
}

}  // namespace

bool OptionGroup::Suits(const Problem& problem, const FunctionList& functions) const {
  const auto is_ours = [&](const std::string& given) { return Sets(*this, given); };
  if (std::ranges::any_of(problem.unit()->LlvmOptions(), is_ours)) return false;
  if (use == Use::kInliner) return true;
  const auto is_in_reach = [&](const auto& function) {
    if (use == Use::kRegistersAcrossCalls) return function.second.suits_ipra;
    return function.second.suits_outliner;
  };
  return problem.objective().source == Objective::Source::kObjectSize &&
         (!TiesFunctions() || std::ranges::any_of(functions, is_in_reach));
}

std::span<const OptionGroup> SizeOptions() {
  using enum OptionGroup::Use;
  // Threads may outlive static objects.
  static const auto& groups = *new std::vector<OptionGroup>{
      {kInliner,
       {{"-inline-threshold=20", 4}, {"-inline-threshold=45", 3}, {"-inline-threshold=-10", 1}}},
      {kUsual, {{"-disable-lsr", 5}}},
      {kUsual, {{"-apply-ext-tsp-for-size", 3}, {"-disable-block-placement", 1}}},
      {kUsual, {{"-disable-machine-licm", 3}}},
      {kUsual, {{"-disable-machine-cse", 12}}},
      {kUsual, {{"-no-x86-call-frame-opt", 5}}},
      {kUsual, {{"-x86-br-merging-base-cost=-1", 1}}},
      {kUsual, {{"-disable-x86-lea-opt", 4}}},
      {kUsual, {{"-greedy-reverse-local-assignment", 2}}},
      {kUsual, {{"-split-spill-mode=size", 1}}},
      {kUsual, {{"-enable-shrink-wrap=false", 3}}},
      {kBackEnd, {{"-disable-machine-sink", 7}, {"-machine-sink-split=false", 3}}},
      {kBackEnd, {{"-regalloc-csr-first-time-cost=16384", 8}}},
      {kBackEnd, {{"-misched=ilpmin", 10}, {"-enable-misched=false", 1}}},
      {kBackEnd, {{"-pre-RA-sched=list-burr", 8}}},
      {kBackEnd, {{"-lsr-insns-cost=false", 1}}},
      {kBackEnd, {{"-disable-phi-elim-edge-splitting", 4}}},
      {kBackEnd, {{"-disable-postra-machine-sink", 3}}},
      {kRegistersAcrossCalls, {{"-enable-ipra", 1}}},
      // LLVM leaves the new function's unwind entry out of its sums.
      {kOutliner,
       {{"-enable-machine-outliner=always", 1},
        {"-enable-machine-outliner=always -outliner-benefit-threshold=20", 1}}},
  };
  return groups;
}

size_t SizeOptionGroupOf(const std::string& option) {
  const auto sets_it = [&](const OptionGroup& group) { return Sets(group, option); };
  return std::ranges::find_if(SizeOptions(), sets_it) - SizeOptions().begin();
}

bool TiesFunctions(const std::string& option) {
  const size_t group = SizeOptionGroupOf(option);
  return group < SizeOptions().size() && SizeOptions()[group].TiesFunctions();
}

}  // namespace passgym
