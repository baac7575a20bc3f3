#include "models/policy_file.h"

#include <format>

#include "base/digest.h"
#include "base/text.h"
#include "models/policy_message.h"
#include "policy.pb.h"

namespace passgym::models {
namespace {

constexpr std::string_view kKind = "passgym policy";
constexpr uint32_t kFormatVersion = 2;

}  // namespace

Policy ParsePolicyFile(const std::string& bytes) {
  if (bytes.empty()) throw base::InputError("the file is empty");
  if (IsPredictorFile(bytes)) return ParsePredictorFile(bytes);
  // The kind comes first, after its tag and length, and so shows even in a file that does not
  // parse.
  if (bytes.find(kKind) != 2) throw base::InputError("not a passgym policy");
  stored::PolicyFile file;
  const bool is_whole =
      file.ParseFromString(bytes) && file.checksum() == base::Digest::Of(file.policy()).low;
  if (!is_whole || file.kind() != kKind || file.format_version() == 0)
    throw base::InputError("the policy is damaged or cut short");
  if (file.format_version() > kFormatVersion) {
    throw base::InputError(std::format("has format version {}; this passgym reads up to {}",
                                       file.format_version(), kFormatVersion));
  }
  return DecodePolicy(file.policy());
}

std::string PolicyFileOf(const Policy& policy) {
  if (std::holds_alternative<Predictor>(policy.body)) return PredictorFileOf(policy);
  stored::PolicyFile file;
  file.set_kind(std::string(kKind));
  file.set_format_version(kFormatVersion);
  file.set_policy(EncodePolicy(policy));
  file.set_checksum(base::Digest::Of(file.policy()).low);
  if (file.ByteSizeLong() > kMaxPolicyBytes)
    throw base::InputError(std::format("a policy may have at most {} MiB", kMaxPolicyBytes >> 20));
  return file.SerializeAsString();
}

}  // namespace passgym::models
