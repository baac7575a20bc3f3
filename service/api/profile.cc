#include "service/api/profile.h"

#include <algorithm>
#include <cstring>
#include <format>
#include <map>
#include <sstream>

#include "base/text.h"

namespace passgym::service {
namespace {

// A pipeline is one argument of `opt`, and Linux limits that to 128 KiB.
constexpr size_t kMaxProfileText = 48 << 10;
// A function gets versions if it has this share of a run's counts.
constexpr double kBusyShare = 0.05;
// A lead of half the calls means that at least half had the value.
constexpr double kClearLead = 0.5;

struct FunctionRun {
  uint32_t id = 0;
  std::string name;
  std::vector<uint64_t> counters;
  std::vector<std::string> facts;

  double Activity() const {
    double sum = 0;
    for (const uint64_t count : counters) sum += static_cast<double>(count);
    return sum;
  }
};

// Empty if the program ended without running its destructors.
std::vector<FunctionRun> Read(std::string_view run) {
  const size_t end = run.find('\0');
  if (end == std::string_view::npos) return {};
  std::string_view numbers = run.substr(end + 1);
  const auto next = [&] {
    uint64_t number = 0;
    numbers.remove_prefix(numbers.copy(reinterpret_cast<char*>(&number), sizeof number));
    return number;
  };
  std::vector<FunctionRun> functions;
  for (const std::string& line : base::Split(run.substr(0, end), '\n')) {
    std::istringstream words(line);
    FunctionRun function;
    size_t counters = 0;
    if (!(words >> function.id >> counters >> function.name) || counters > numbers.size()) break;
    function.counters.resize(counters);
    std::ranges::generate(function.counters, next);
    const auto calls = static_cast<double>(next());
    for (int position = 0; words >> position;) {
      const auto value = static_cast<int64_t>(next());
      if (static_cast<double>(next()) >= kClearLead * calls) {
        function.facts.push_back(std::format("{}={}", position, value));
      }
    }
    if (calls > 0) functions.push_back(std::move(function));
  }
  return functions;
}

class Versions {
 public:
  void Add(const std::string& function, const std::vector<std::string>& facts) {
    if (facts.empty() || !IsPlainName(function)) return;
    std::vector<std::string>& lists = by_function_[function];
    const std::string list = base::Join(facts, ";");
    if (std::ranges::count(lists, list) == 0) lists.push_back(list);
  }

  std::string Step() const {
    std::vector<std::string> passes;
    passes.reserve(by_function_.size());
    for (const auto& [function, lists] : by_function_) {
      passes.push_back(std::format("passgym-specialize<{}|{}>", function, base::Join(lists, "|")));
    }
    return base::Join(passes, ",");
  }

 private:
  std::map<std::string, std::vector<std::string>> by_function_;
};

}  // namespace

std::string InstrumentStep(size_t label, std::string_view directory) {
  std::string step = std::format("passgym-instrument<{};", label);
  for (const unsigned char byte : directory) step += std::format("{:02x}", byte);
  return step + ">";
}

std::map<size_t, std::vector<std::string>> RunsIn(std::string_view text) {
  std::map<size_t, std::vector<std::string>> runs;
  for (size_t at = 0; (at = text.find(kProfileMark)) != text.npos;) {
    text.remove_prefix(at + kProfileMark.size());
    const size_t end = text.find('\n');
    std::istringstream line{std::string(text.substr(0, end))};
    size_t label = 0;
    size_t length = 0;
    if (end == text.npos || !(line >> label >> length) || length >= text.size() - end) continue;
    runs[label].emplace_back(text.substr(end + 1, length));
    text.remove_prefix(end + 1 + length);
  }
  return runs;
}

double ActivityOf(std::span<const std::string> runs) {
  double sum = 0;
  for (const std::string& run : runs) {
    for (const FunctionRun& function : Read(run)) sum += function.Activity();
  }
  return sum;
}

std::string ProfileStep(std::span<const std::string> runs) {
  std::vector<FunctionRun> totals;
  for (const std::string& run : runs) {
    for (const FunctionRun& function : Read(run)) {
      const auto total = std::ranges::find(totals, function.id, &FunctionRun::id);
      if (total == totals.end()) {
        totals.push_back(function);
      } else {
        std::ranges::transform(total->counters, function.counters, total->counters.begin(),
                               std::plus());
      }
    }
  }
  std::ranges::stable_sort(totals, std::greater(), &FunctionRun::Activity);
  std::string records;
  for (const FunctionRun& function : totals) {
    std::string record = std::format("{:x}=", function.id);
    for (const uint64_t count : function.counters) record += std::format("{}:", count);
    record.back() = ';';
    if (records.size() + record.size() <= kMaxProfileText) records += record;
  }
  if (records.empty()) return "";
  records.back() = '>';
  return "passgym-profile<" + records;
}

std::string SpecializeStep(std::span<const std::string> runs) {
  Versions versions;
  for (const std::string& run : runs) {
    const std::vector<FunctionRun> functions = Read(run);
    double total = 0;
    for (const FunctionRun& function : functions) total += function.Activity();
    for (const FunctionRun& function : functions) {
      if (function.Activity() >= kBusyShare * total) versions.Add(function.name, function.facts);
    }
  }
  return versions.Step();
}

std::string SpecializeStep(const KernelCall& call) {
  Versions versions;
  for (const Case& values : call.cases) {
    std::vector<std::string> facts;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Argument& argument = call.arguments[i];
      if (argument.null) {
        facts.push_back(std::format("{}=null", i));
      } else if (argument.IsBuffer()) {
        facts.push_back(std::format("{}:{}", i, argument.Bytes(values)));
      } else if (argument.IsInteger()) {
        facts.push_back(std::format("{}={:.0f}", i, values.at(argument.name)));
      }
    }
    versions.Add(call.entry, facts);
  }
  return versions.Step();
}

}  // namespace passgym::service
