// The outcome of tuning a project: before and after.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "env/objective.h"

namespace passgym {

struct Figure {
  std::string part;  // The case, or which of a file's compiles.
  double baseline = 0;
  double cost = 0;
};

// Cost over baseline: of the sums for size, and the geometric mean for speed.
double RatioOf(std::span<const Figure> figures, const Objective& objective);

struct Effect {
  std::string word;
  double loss = 0;  // How much more it all costs without, as a fraction.
};

struct SharedSetting {
  std::string passes;  // Empty for the baseline.
  std::vector<std::string> flags;
  std::vector<Effect> effects;
};

struct TextTable {
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
};

struct ProjectReport {
  struct Row {
    std::string member;
    std::string part;
    // With what was written. A benchmark of the whole project has none for one file.
    std::optional<double> baseline;
    std::optional<double> cost;
    std::optional<double> own_best;  // If what was written is shared.
    std::optional<double> loss;      // Of the shared setting against the member's own.
    std::optional<double> activity;
    std::string status;  // "tuned", "baseline" or "reverted".
    std::string reason;  // For "reverted".
  };

  const Objective* objective = nullptr;
  std::vector<Row> rows;
  std::optional<Speedup> speedup;  // Of the benchmark, if there is one.
  std::optional<SharedSetting> shared;
  size_t searched = 0;  // Members, in this run,
  size_t reused = 0;    // and by earlier ones.
  bool is_built = false;
  bool is_checked = false;
  std::string config;
  std::string page;
  std::vector<std::string> notes;

  // For speed without a benchmark, the geometric means.
  Figure Total() const;

  // For people.
  std::vector<TextTable> Tables() const;
  std::vector<std::string> Summary() const;

  std::string ToJson() const;
  std::string ToHtml() const;
};

// Such as "12.5% smaller" or "1.30x as fast".
std::string GainText(const Figure& figure, const Objective& objective);

}  // namespace passgym
