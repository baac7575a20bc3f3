#include <algorithm>
#include <format>

#include "service/api/timing.h"
#include "tools/track/sections.h"

namespace passgym::track {
namespace {

using Cells = std::vector<report::TextTable::Cell>;
using Rivals = std::vector<std::pair<size_t, size_t>>;

constexpr size_t kMostPlots = 6;

// Pairs of builds that differ in `field`, and of which each is most like the other among those with
// its value of it.
Rivals RivalsIn(const std::vector<Build>& builds, std::string Build::* field,
                const std::function<bool(const Build&, const Build&)>& may_meet) {
  const auto is_likest = [&](const Build& one, const Build& other) {
    return std::ranges::none_of(builds, [&](const Build& third) {
      return third.*field == other.*field && may_meet(one, third) &&
             Likeness(one, third) > Likeness(one, other);
    });
  };
  Rivals rivals;
  for (size_t i = 0; i < builds.size(); ++i) {
    for (size_t j = i + 1; j < builds.size(); ++j) {
      if (builds[i].*field != builds[j].*field && may_meet(builds[i], builds[j]) &&
          is_likest(builds[i], builds[j]) && is_likest(builds[j], builds[i]))
        rivals.emplace_back(i, j);
    }
  }
  return rivals;
}

// The figure in build `over`, divided by that in `under`.
std::optional<double> RatioOf(const Survey& survey, const Survey::Function& function, size_t over,
                              size_t under) {
  const std::optional<double> top = survey.Figure(function, over);
  const std::optional<double> bottom = survey.Figure(function, under);
  // With other constants it is other work.
  if (!top || !bottom || function.entries[over]->constants != function.entries[under]->constants)
    return std::nullopt;
  return *top / *bottom;
}

std::optional<double> MedianRatio(const Survey& survey, size_t over, size_t under) {
  std::vector<double> ratios;
  for (const auto& [id, function] : survey.functions) {
    if (const auto ratio = RatioOf(survey, function, over, under)) ratios.push_back(*ratio);
  }
  if (ratios.empty()) return std::nullopt;
  return service::Median(ratios);
}

report::Plot Scatter(const Survey& survey, size_t across, size_t up, double typical,
                     const std::string& rule) {
  report::Plot plot{
      .title = std::format("{} of each function: {}", survey.metric->name, survey.builds[up].name),
      .x_label = survey.builds[across].name,
      .height = 340,
      .is_logarithmic = true};
  for (const auto& [id, function] : survey.functions) {
    if (RatioOf(survey, function, up, across))
      plot.dots.push_back({{*survey.Figure(function, across), *survey.Figure(function, up)},
                           function.any().function});
  }
  const auto [low, high] =
      std::ranges::minmax(plot.dots | std::views::transform([](auto& dot) { return dot.point.x; }));
  plot.lines.push_back(
      {.name = rule, .style = 1, .points = {{low, low * typical}, {high, high * typical}}});
  return plot;
}

// Lists a function for each build in which it is at least the factor above what its rivals lead one
// to expect, beside the rival that shows it best.
void FindOutliers(Survey& survey, const Rivals& rivals, bool is_relative, Section& section) {
  section.table.headings = {"function", "file",       "build", "figure",
                            "against",  "its figure", "ratio"};
  if (is_relative)
    section.table.headings.insert(section.table.headings.end(), {"typical", "excess"});
  std::map<std::pair<int64_t, size_t>, Survey::Finding> worst;
  for (const auto& [one, other] : rivals) {
    const std::optional<double> median = MedianRatio(survey, other, one);
    if (!median) continue;
    const double usual = is_relative ? *median : 1;
    if (section.plots.size() < kMostPlots)
      section.plots.push_back(
          Scatter(survey, one, other, usual,
                  is_relative ? std::format("typical: {:.2f}x", usual) : "equal"));
    for (const auto& [id, function] : survey.functions) {
      for (const auto& [over, under, typical] :
           {std::tuple(other, one, usual), std::tuple(one, other, 1 / usual)}) {
        const double ratio = RatioOf(survey, function, over, under).value_or(0);
        const double excess = ratio / typical;
        if (!function.is_listed || excess < survey.options.factor || excess <= 1 ||
            excess <= worst[{id, over}].weight)
          continue;
        worst[{id, over}] = {excess, [=, &survey, &function] {
                               Cells row = {survey.Link(function.any()),
                                            {function.any().file},
                                            {survey.builds[over].name},
                                            survey.metric->Cell(survey.Figure(function, over)),
                                            {survey.builds[under].name},
                                            survey.metric->Cell(survey.Figure(function, under)),
                                            RatioCell(ratio)};
                               if (is_relative)
                                 row.insert(row.end(), {RatioCell(typical), RatioCell(excess)});
                               return row;
                             }};
      }
    }
  }
  const auto findings = std::views::values(worst);
  survey.Fill(section, {findings.begin(), findings.end()});
}

}  // namespace

Section CompilersSection(Survey& survey) {
  Section section{"compilers", "Where one compiler is much worse",
                  std::format("At least {:g} times the {} of another compiler for the same target.",
                              survey.options.factor, survey.metric->name)};
  const Rivals rivals =
      RivalsIn(survey.builds, &Build::compiler, [&](const Build& one, const Build& other) {
        return one.architecture == other.architecture && survey.metric->Compares(one, other);
      });
  FindOutliers(survey, rivals, /*is_relative=*/false, section);
  return section;
}

Section ArchitecturesSection(Survey& survey) {
  Section section{
      "architectures", "Unusually costly on one architecture",
      std::format("The ratio of {} is at least {:g} times the typical one, which is the "
                  "median over all functions.",
                  survey.metric->name, survey.options.factor)};
  const Rivals rivals =
      RivalsIn(survey.builds, &Build::architecture, [](auto&, auto&) { return true; });
  FindOutliers(survey, rivals, /*is_relative=*/true, section);
  return section;
}

}  // namespace passgym::track
