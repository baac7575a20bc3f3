#include "benchmarks/campaign/store.h"

#include <algorithm>
#include <format>

#include "base/files.h"
#include "base/text.h"
#include "service/client/installation.h"

namespace passgym::campaign {
namespace {

constexpr int kCampaignStoreId = 0x70676361;  // "pgca"
constexpr size_t kMaxServiceBytes = size_t{1} << 31;

constexpr std::string_view kVersion1 = R"(
CREATE TABLE campaign (conditions TEXT NOT NULL);
CREATE TABLE visits (id INTEGER PRIMARY KEY, number INTEGER NOT NULL, program TEXT NOT NULL,
  target TEXT NOT NULL, setting TEXT NOT NULL, goal INTEGER NOT NULL, obstacle TEXT NOT NULL,
  build TEXT NOT NULL);
CREATE TABLE trials (visit INTEGER NOT NULL, decision TEXT NOT NULL, choice TEXT NOT NULL,
  place INTEGER NOT NULL, members INTEGER NOT NULL, result INTEGER NOT NULL,
  object INTEGER NOT NULL, message TEXT NOT NULL);
CREATE TABLE findings (visit INTEGER NOT NULL, is_wrong INTEGER NOT NULL, cause TEXT NOT NULL,
  symptom TEXT NOT NULL, replay TEXT NOT NULL);
CREATE INDEX trials_by_visit ON trials (visit);
)";

}  // namespace

Store::Store(const std::filesystem::path& path, const std::string& conditions)
    : database_(path, {"a store of passgym-campaign", kCampaignStoreId, {kVersion1}},
                base::Database::kCreateIfMissing),
      build_(base::Digest::Of(base::ReadFile(service::ServicePath(), kMaxServiceBytes)).Hex()) {
  database_.Transact([&] {
    const auto rows = database_.Query("SELECT conditions FROM campaign");
    if (rows.empty()) return void(database_.Insert("campaign", {{"conditions", conditions}}));
    if (const std::string stored = rows[0].at("conditions"); stored != conditions) {
      throw base::InputError(std::format("{}: was made with {}", path.string(), stored));
    }
  });
}

void Store::Add(const Record& record) {
  database_.Transact([&] {
    const Assignment& assignment = record.assignment;
    const int64_t visit = database_.Insert("visits", {{"number", assignment.number},
                                                      {"program", assignment.program},
                                                      {"target", assignment.target->name},
                                                      {"setting", assignment.setting},
                                                      {"goal", assignment.goal},
                                                      {"obstacle", record.obstacle},
                                                      {"build", build_}});
    for (const Trial& trial : record.trials) {
      database_.Insert("trials",
                       {{"visit", visit},
                        {"decision", trial.decision != nullptr ? trial.decision->name : ""},
                        {"choice", trial.choice},
                        {"place", trial.place},
                        {"members", trial.members},
                        {"result", trial.result},
                        {"object", trial.object},
                        {"message", trial.message}});
    }
    for (const Finding& finding : record.findings) {
      database_.Insert("findings", {{"visit", visit},
                                    {"is_wrong", finding.is_wrong ? 1 : 0},
                                    {"cause", finding.cause},
                                    {"symptom", finding.symptom},
                                    {"replay", finding.replay}});
    }
  });
}

void Store::ForEach(const std::function<void(const Record&)>& visit) {
  const auto decisions = plan::Decisions();
  for (const nlohmann::json& row : database_.Query("SELECT * FROM visits ORDER BY id")) {
    const Target& target =
        base::FindByName(Targets(), row.at("target").get<std::string>(), "target");
    Record record{{row.at("number"), row.at("program"), &target, row.at("setting"), row.at("goal")},
                  row.at("obstacle")};
    const int64_t id = row.at("id");
    for (const auto& trial : database_.Query("SELECT * FROM trials WHERE visit = ?", {id})) {
      const std::string name = trial.at("decision");
      const auto decision = std::ranges::find(decisions, name, &plan::Decision::name);
      record.trials.push_back({decision != decisions.end() ? &*decision : nullptr,
                               trial.at("choice"), trial.at("place"), trial.at("members"),
                               trial.at("result"), trial.at("object"), trial.at("message")});
    }
    for (const auto& finding : database_.Query("SELECT * FROM findings WHERE visit = ?", {id})) {
      record.findings.push_back({finding.at("is_wrong") != 0, finding.at("cause"),
                                 finding.at("symptom"), finding.at("replay")});
    }
    visit(record);
  }
}

size_t Store::Builds() { return database_.Query("SELECT DISTINCT build FROM visits").size(); }

}  // namespace passgym::campaign
