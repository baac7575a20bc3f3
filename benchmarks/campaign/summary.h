// Adds up visits, for a reader or as JSON.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "benchmarks/campaign/schedule.h"
#include "report/table.h"

namespace passgym::campaign {

class Summary {
 public:
  explicit Summary(Schedule::Scope scope) : scope_(std::move(scope)) {}

  void Add(const Record& record);

  int64_t compiles() const { return compiles_; }  // That count.
  bool HasWrongProgram() const;
  size_t CellsBelowQuota() const;

  // With `every_cell`, also the decisions that have reached their quota.
  std::string ToText(bool every_cell) const;
  nlohmann::ordered_json ToJson() const;

 private:
  struct Totals {
    std::set<std::string> programs;
    int64_t counted = 0;
    int64_t alone = 0;
    std::map<Result, int64_t> results;
  };

  int CountOf(const plan::Decision* decision, const Target* target) const;
  report::TextTable ByTarget() const;
  report::TextTable ByDecision(bool every_cell) const;

  Schedule::Scope scope_;
  int64_t compiles_ = 0;
  std::map<const Target*, Totals> totals_;
  std::map<std::pair<const plan::Decision*, const Target*>, int> cells_;
  std::map<std::string, int64_t> by_source_;
  std::map<std::string, int64_t> obstacles_;
  std::vector<std::pair<Assignment, Finding>> findings_;
};

// Such as "own/floats/pow.c on arm at -O3 -mthumb: CAUSE: SYMPTOM".
std::string Headline(const Assignment& assignment, const Finding& finding);

}  // namespace passgym::campaign
