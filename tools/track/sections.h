// The parts of a report.
#pragma once

#include <vector>

#include "tools/track/survey.h"

namespace passgym::track {

// In overview.cc.
Section BuildsSection(Survey& survey);
Section ExpensiveSection(Survey& survey);
Section FailuresSection(Survey& survey);

// In history.cc: the history, and its regressions.
std::vector<Section> HistorySections(Survey& survey);

// In rivals.cc.
Section CompilersSection(Survey& survey);
Section ArchitecturesSection(Survey& survey);

}  // namespace passgym::track
