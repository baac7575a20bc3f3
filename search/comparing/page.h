// The report for people.
#pragma once

#include <string>

#include "search/comparing/results.h"

namespace passgym::search {

// The standings, the curves, and each program's results.
std::string ReportHtml(const Results& results);

// The best so far of each strategy, over all programs.
std::string CurvesSvg(const Results& results);

}  // namespace passgym::search
