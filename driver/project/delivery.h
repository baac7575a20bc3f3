// The last part of tuning a project: the user's own tree gets the result.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "driver/project/build.h"
#include "driver/project/report.h"

namespace passgym::driver {

struct Delivery {
  const ProjectOptions& options;
  const Workplace& place;
  std::span<const Member> members;
  Build* build;                                     // Null if there is none.
  std::span<std::vector<ProjectReport::Row>> rows;  // By member. They get the build's sizes.
  std::span<ProjectReport::StockLto> stock_lto;     // And so do these.
  std::vector<std::string>& notes;
};

// Merges the entries into the configuration, and has the user's tree built with it. If that build
// fails, it puts the old configuration back and throws InputError.
void Deliver(std::span<const TunedEntry> entries, const Delivery& delivery);

}  // namespace passgym::driver
