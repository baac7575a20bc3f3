#include "driver/trial.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxRecordBytes = size_t{16} << 20;

}  // namespace

std::optional<BuildTrial> BuildTrial::FromEnvironment() {
  const std::string directory = base::EnvironmentVariable(kTrialVariable);
  if (directory.empty()) return std::nullopt;
  return BuildTrial(directory);
}

void BuildTrial::Configure(std::string_view text, const fs::path& root) const {
  base::MakeDirectories(directory_ / "records");
  base::WriteFileAtomically(directory_ / "root", root.string());
  base::WriteFileAtomically(directory_ / kConfigName, text);
}

void BuildTrial::RemoveConfig() const {
  base::MakeDirectories(directory_ / "records");
  fs::remove(directory_ / kConfigName);
}

std::optional<Config> BuildTrial::ReadConfig() const {
  const fs::path path = directory_ / kConfigName;
  if (!fs::exists(path)) return std::nullopt;
  return Config(base::ReadFile(path, kMaxConfigBytes), path,
                base::ReadFile(directory_ / "root", kMaxRecordBytes));
}

void BuildTrial::SetFlags(const std::vector<std::string>& flags) const {
  base::WriteFileAtomically(directory_ / "flags", base::ShellCommand(flags));
}

std::vector<std::string> BuildTrial::ReadFlags() const {
  const fs::path path = directory_ / "flags";
  return base::ShellWords(fs::exists(path) ? base::ReadFile(path, kMaxRecordBytes) : "");
}

void BuildTrial::Record(const CompileRecord& record) const {
  // Not JSON's own text, which has no room for a name that is not UTF-8.
  std::string bytes;
  nlohmann::json::to_cbor(record, bytes);
  base::WriteFileAtomically(directory_ / "records" / (base::Digest::Of(bytes).Hex() + ".cbor"),
                            bytes);
}

std::vector<CompileRecord> BuildTrial::TakeRecords() const {
  std::vector<CompileRecord> records;
  for (const fs::path& path : fs::directory_iterator(directory_ / "records")) {
    if (path.extension() != ".cbor") continue;
    records.push_back(nlohmann::json::from_cbor(base::ReadFile(path, kMaxRecordBytes)));
    fs::remove(path);
  }
  std::ranges::sort(records, {}, [](const CompileRecord& record) {
    return std::tie(record.directory, record.output, record.file, record.arguments);
  });
  return records;
}

}  // namespace passgym::driver
