#include "search/link_changes.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "service/client/lto.h"

namespace passgym::search {
namespace {

// It is cut between characters.
std::string Shortened(const std::string& name) {
  constexpr size_t kLongestName = 80;
  if (name.size() <= kLongestName) return name;
  size_t end = kLongestName - 3;
  while (end > 0 && (static_cast<unsigned char>(name[end]) & 0xC0U) == 0x80) --end;
  return name.substr(0, end) + "...";
}

}  // namespace

std::vector<FunctionChange> ChangedFunctions(env::Problem& problem,
                                             const plan::Pipeline& pipeline) {
  service::Service& service = *problem.service();
  const service::Unit& unit = *problem.unit();
  if (!unit.link->stock.starts_with("\177ELF")) return {};
  service::Session session(problem.service(), problem.unit());
  session.ApplyInOneRun(pipeline);
  std::vector<std::string> options = pipeline.Options();
  options.emplace_back(service::kRecordFrames);
  service::LinkedFunctions after = service.FunctionsOfLinkedFile(service::LinkWithModule(
      unit, session.Export(service::Format::kBitcode), options, service.options()));
  service::LinkedFunctions before = service.FunctionsOfLinkedFile(
      service::LinkAsStock(unit, {service::kRecordFrames}, service.options()));

  for (const auto& [name, function] : after) before.try_emplace(name);
  std::vector<FunctionChange> changes;
  for (const auto& [name, old] : before) {
    const service::LinkedFunction& now = after[name];
    if (now.bytes != old.bytes || now.frame != old.frame) changes.push_back({name, old, now});
  }
  std::ranges::stable_sort(changes, std::greater(), [](const FunctionChange& change) {
    return std::abs(change.after.bytes - change.before.bytes);
  });
  return changes;
}

std::vector<report::TextTable> TablesOf(std::vector<FunctionChange> changes, size_t most_rows) {
  std::vector<report::TextTable> tables;
  const auto add = [&](const char* heading, int64_t service::LinkedFunction::* figure) {
    if (changes.empty()) return;
    report::TextTable& table =
        tables.emplace_back(report::TextTable{{heading, "stock", "passgym"}});
    for (const auto& [name, before, after] : changes) {
      if (table.rows.size() < most_rows)
        table.rows.push_back({{Shortened(name)},
                              report::CountCell(before.*figure),
                              report::CountCell(after.*figure)});
    }
  };
  add("bytes of the functions that changed most", &service::LinkedFunction::bytes);
  std::erase_if(changes, [](const FunctionChange& change) {
    return change.after.frame <= change.before.frame;
  });
  std::ranges::stable_sort(changes, std::greater(), [](const FunctionChange& change) {
    return change.after.frame - change.before.frame;
  });
  add("bytes of the stack frames that grew most", &service::LinkedFunction::frame);
  return tables;
}

nlohmann::ordered_json ToJson(const std::vector<FunctionChange>& changes) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const auto& [name, before, after] : changes) {
    list.push_back({{"name", name},
                    {"baseline_bytes", before.bytes},
                    {"bytes", after.bytes},
                    {"baseline_frame", before.frame},
                    {"frame", after.frame}});
  }
  return list;
}

}  // namespace passgym::search
