#include "driver/trial.h"

#include "records/json_text.h"
#include "service/support/files.h"
#include "service/support/process.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxRecordBytes = size_t{16} << 20;

}  // namespace

std::optional<BuildTrial> BuildTrial::FromEnvironment() {
  const std::string directory = EnvironmentVariable(kTrialVariable);
  if (directory.empty()) return std::nullopt;
  return BuildTrial(directory);
}

void BuildTrial::Configure(std::string_view text, const fs::path& root) const {
  MakeDirectories(directory_ / "records");
  WriteFileAtomically(directory_ / "root", root.string());
  WriteFileAtomically(directory_ / kConfigName, text);
}

Config BuildTrial::ReadConfig() const {
  const fs::path path = directory_ / kConfigName;
  return {ReadFile(path, kMaxConfigBytes), path, ReadFile(directory_ / "root", kMaxRecordBytes)};
}

void BuildTrial::Record(const CompileRecord& record) const {
  const std::string text = JsonText(nlohmann::json(record));
  WriteFileAtomically(directory_ / "records" / (Digest::Of(text).Hex() + ".json"), text);
}

std::vector<CompileRecord> BuildTrial::TakeRecords() const {
  std::vector<CompileRecord> records;
  for (const fs::path& path : fs::directory_iterator(directory_ / "records")) {
    if (path.extension() != ".json") continue;
    records.push_back(nlohmann::json::parse(ReadFile(path, kMaxRecordBytes)));
    fs::remove(path);
  }
  std::ranges::sort(records, {}, [](const CompileRecord& record) {
    return std::tie(record.directory, record.output, record.file, record.arguments);
  });
  return records;
}

}  // namespace passgym
