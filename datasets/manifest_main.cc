#include "datasets/manifest_main.h"

#include <array>
#include <format>
#include <string_view>

#include "base/text.h"
#include "datasets/manifest_limits.h"

namespace passgym::datasets {
namespace {

constexpr size_t kMaxInputBytes = size_t{64} << 20;
constexpr size_t kMaxTotalInputBytes = size_t{256} << 20;  // Each case holds its own copy.

struct Output {
  std::string_view name;
  bool service::MainCall::* compared;  // Null for what is always compared.
};

constexpr auto kOutputs = std::to_array<Output>({{"stdout", &service::MainCall::compares_stdout},
                                                 {"stderr", &service::MainCall::compares_stderr},
                                                 {"status", nullptr}});

// What `table` leaves out stays as it is in `invocation`.
service::Invocation ReadInvocation(const base::TomlField& table, service::Invocation invocation) {
  if (const auto args = table.Find("args")) {
    invocation.args.clear();
    for (const base::TomlField& arg : args->Items()) {
      invocation.args.push_back(arg.IsWhole() ? std::to_string(arg.Whole()) : arg.Text());
    }
  }
  if (const auto input = table.Find("stdin")) invocation.input = input->FileContent(kMaxInputBytes);
  return invocation;
}

void ReadCompared(const base::TomlField& list, service::MainCall& call) {
  call.compares_stdout = call.compares_stderr = false;
  for (const base::TomlField& item : list.Items()) {
    const std::string name = item.Text();
    const Output output = item.Blame([&] { return base::FindByName(kOutputs, name, "output"); });
    if (output.compared != nullptr) call.*output.compared = true;
  }
}

}  // namespace

service::MainCall ReadMainCall(const base::TomlField& table,
                               const std::filesystem::path& directory) {
  table.AllowOnly({"args", "stdin", "cases", "check_cases", "compare", "link_flags"});
  const service::Invocation defaults = ReadInvocation(table, {});
  size_t input_bytes = 0;
  const auto read_cases = [&](std::string_view key, size_t max_count) {
    std::vector<service::Invocation> cases;
    for (const base::TomlField& item : table.ItemsOf(key, max_count)) {
      item.AllowOnly({"args", "stdin"});
      input_bytes += cases.emplace_back(ReadInvocation(item, defaults)).input.size();
      if (input_bytes > kMaxTotalInputBytes) {
        item.Refuse(std::format("the cases' inputs together are over the limit of {} MiB",
                                kMaxTotalInputBytes >> 20));
      }
    }
    return cases;
  };
  service::MainCall call{.directory = directory.string(),
                         .cases = read_cases("cases", kMaxManifestCases),
                         .check_cases = read_cases("check_cases", kMaxManifestCheckCases)};
  if (call.cases.empty()) call.cases.push_back(defaults);
  if (const auto compare = table.Find("compare")) ReadCompared(*compare, call);
  return call;
}

}  // namespace passgym::datasets
