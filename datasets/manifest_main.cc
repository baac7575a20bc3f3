#include "datasets/manifest_main.h"

#include <array>
#include <format>
#include <string_view>

#include "base/text.h"
#include "datasets/manifest_limits.h"

namespace passgym {
namespace {

constexpr size_t kMaxInputBytes = size_t{64} << 20;
constexpr size_t kMaxTotalInputBytes = size_t{256} << 20;  // Each case holds its own copy.

struct Output {
  std::string_view name;
  bool MainCall::* compared;  // Null for what is always compared.
};

constexpr auto kOutputs = std::to_array<Output>({{"stdout", &MainCall::compares_stdout},
                                                 {"stderr", &MainCall::compares_stderr},
                                                 {"status", nullptr}});

// What `table` leaves out stays as it is in `invocation`.
Invocation ReadInvocation(const TomlField& table, Invocation invocation) {
  if (const auto args = table.Find("args")) {
    invocation.args.clear();
    for (const TomlField& arg : args->Items()) {
      invocation.args.push_back(arg.IsWhole() ? std::to_string(arg.Whole()) : arg.Text());
    }
  }
  if (const auto input = table.Find("stdin")) invocation.input = input->FileContent(kMaxInputBytes);
  return invocation;
}

void ReadCompared(const TomlField& list, MainCall& call) {
  call.compares_stdout = call.compares_stderr = false;
  for (const TomlField& item : list.Items()) {
    const std::string name = item.Text();
    const Output output = item.Blame([&] { return FindByName(kOutputs, name, "output"); });
    if (output.compared != nullptr) call.*output.compared = true;
  }
}

}  // namespace

MainCall ReadMainCall(const TomlField& table, const std::filesystem::path& directory) {
  table.AllowOnly({"args", "stdin", "cases", "check_cases", "compare", "link_flags"});
  const Invocation defaults = ReadInvocation(table, {});
  size_t input_bytes = 0;
  const auto read_cases = [&](std::string_view key, size_t max_count) {
    std::vector<Invocation> cases;
    for (const TomlField& item : table.ItemsOf(key, max_count)) {
      item.AllowOnly({"args", "stdin"});
      input_bytes += cases.emplace_back(ReadInvocation(item, defaults)).input.size();
      if (input_bytes > kMaxTotalInputBytes) {
        item.Refuse(std::format("the cases' inputs together are over the limit of {} MiB",
                                kMaxTotalInputBytes >> 20));
      }
    }
    return cases;
  };
  MainCall call{.directory = directory.string(),
                .cases = read_cases("cases", kMaxManifestCases),
                .check_cases = read_cases("check_cases", kMaxManifestCheckCases)};
  if (call.cases.empty()) call.cases.push_back(defaults);
  if (const auto compare = table.Find("compare")) ReadCompared(*compare, call);
  return call;
}

}  // namespace passgym
