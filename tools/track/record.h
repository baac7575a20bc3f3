// passgym track record.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/table.h"
#include "tools/track/wrapped_header.h"

namespace passgym::track {

struct RecordOptions {
  std::vector<std::string> inputs;  // Programs, directories and datasets.
  std::vector<std::string> headers;
  WrapOptions wrap;
  MatrixOptions matrix;
  std::filesystem::path store;
  std::optional<std::string> label;
  bool times = true;
  int jobs = 1;
  service::ServiceOptions limits{.timeout = base::Seconds(300)};
  std::function<void(double fraction_done)> on_progress;
};

struct Recorded {
  std::string label;
  report::TextTable builds;
  bool has_figures = false;    // Whether anything compiled.
  std::set<std::string> kept;  // Files that failed, and so kept their earlier records.
  std::vector<std::string> notes;
};

// Stores all of it at the end, in one transaction. Throws InputError, before any long work, for
// input that is missing or a store that is not ours.
Recorded Record(const RecordOptions& options);

}  // namespace passgym::track
