// The outcome of tuning a project: before and after.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "driver/project/figures.h"
#include "report/table.h"

namespace passgym::driver {

struct ProjectReport {
  struct Row {
    std::string member;
    std::string part;
    std::string output;  // The build's object file.
    // With what was written. A benchmark of the whole project has none for one file.
    std::optional<double> baseline;
    std::optional<double> cost;
    std::optional<double> own_best;  // If what was written is shared.
    std::optional<double> loss;      // Of the shared setting against the member's own.
    std::optional<double> activity;
    std::string status;  // "tuned", "baseline" or "reverted".
    std::string reason;  // For "reverted".
    bool is_link = false;
    std::optional<LinkFigures> link;  // Unless it has gone back to another setting.
  };

  // A link of a build that has no -flto, and its size if the build had it.
  struct StockLto {
    std::string label;
    std::filesystem::path file;
    double with_lto = 0;
    std::optional<double> cost;  // With what was written.
  };

  const env::Objective* objective = nullptr;
  std::vector<Row> rows;
  std::vector<StockLto> stock_lto;
  std::optional<service::Speedup> speedup;  // Of the benchmark, if there is one.
  std::optional<SharedSetting> shared;
  size_t searched = 0;  // Members, in this run,
  size_t reused = 0;    // and by earlier ones.
  bool is_built = false;
  bool is_checked = false;
  std::string config;
  std::string page;
  std::vector<std::string> notes;

  bool HasLinks() const;

  // For speed without a benchmark, the geometric means. Links include their objects, so if there
  // are any, they alone count.
  Figure Total() const;

  // For people.
  std::vector<report::TextTable> Tables(size_t most_functions) const;
  std::vector<std::string> Summary() const;

  std::string ToJson() const;
  std::string ToHtml() const;
};

}  // namespace passgym::driver
