// What a run claims, checked against a replay. Each function returns the claims that are false.
#pragma once

#include <string>
#include <vector>

#include "search/comparing/results.h"
#include "search/report.h"

namespace passgym::search {

// Those that need no replay: the budget, the saving and the curve.
std::vector<std::string> CheckBookkeeping(const Run& run, const Settings& settings);

// The baseline, the cost and the arguments for stock tools. Seconds are compared only on the CPU
// that they were taken on, and speed-ups on any.
std::vector<std::string> CheckAgainstReplay(const Run& run, const Report& replay, bool same_cpu);

std::vector<std::string> CheckStandings(const std::vector<Standing>& claimed,
                                        const Results& results);

}  // namespace passgym::search
