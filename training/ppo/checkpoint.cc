#include "training/ppo/checkpoint.h"

#include <algorithm>
#include <format>

#include "base/errors.h"
#include "base/files.h"

namespace passgym::training {
namespace {

using Json = nlohmann::json;

constexpr int kCheckpointVersion = 1;
constexpr size_t kMaxBytes = size_t{256} << 20;

Json Binary(const std::string& bytes) { return Json::binary({bytes.begin(), bytes.end()}); }
std::string BytesOf(const Json& binary) {
  return {binary.get_binary().begin(), binary.get_binary().end()};
}

uint64_t ChecksumOf(const Checkpoint& checkpoint) {
  return base::Digest::Of(checkpoint.actor).Then(checkpoint.critic).Then(checkpoint.best_actor).low;
}

}  // namespace

double Checkpoint::BestGain() const {
  return std::ranges::max(curve, {}, &CurveRow::validation).validation;
}

Checkpoint Checkpoint::Read(const std::filesystem::path& path) {
  try {
    const Json json = Json::from_cbor(base::ReadFile(path, kMaxBytes));
    if (const int version = json.at("format_version"); version > kCheckpointVersion) {
      throw base::InputError(std::format("{}: has format version {}; this passgym reads up to {}",
                                         path.string(), version, kCheckpointVersion));
    }
    Checkpoint checkpoint{json.at("round"), BytesOf(json.at("actor")), BytesOf(json.at("critic")),
                          BytesOf(json.at("best_actor")), json.at("curve")};
    if (json.at("checksum") == ChecksumOf(checkpoint) && !checkpoint.curve.empty())
      return checkpoint;
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): refused below.
  }
  throw base::InputError(path.string() + ": the checkpoint is damaged; delete it to start again");
}

void Checkpoint::Write(const std::filesystem::path& path) const {
  std::string bytes;
  Json::to_cbor({{"format_version", kCheckpointVersion},
                 {"round", round},
                 {"actor", Binary(actor)},
                 {"critic", Binary(critic)},
                 {"best_actor", Binary(best_actor)},
                 {"curve", curve},
                 {"checksum", ChecksumOf(*this)}},
                bytes);
  base::WriteFileAtomically(path, bytes);
}

}  // namespace passgym::training
