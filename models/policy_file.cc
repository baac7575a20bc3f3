#include "models/policy_file.h"

#include <format>

#include "env/observation.h"
#include "models/policy_message.h"
#include "policy.pb.h"
#include "search/policy/attempts.h"
#include "search/policy/features.h"
#include "service/support/text.h"

namespace passgym {
namespace {

constexpr std::string_view kKind = "passgym policy";
constexpr uint32_t kFormatVersion = 1;
constexpr int kMaxHorizon = 100'000;

void CheckShape(const Scorer& scorer, size_t inputs, size_t outputs) {
  if (scorer.inputs() == inputs && scorer.outputs() == outputs) return;
  throw InputError(
      std::format("the network takes {} values and gives {} scores, but must take {} and give {}",
                  scorer.inputs(), scorer.outputs(), inputs, outputs));
}

void Check(const Ranking& ranking) {
  if (ranking.modules.recipes.empty()) throw InputError("the portfolio is empty");
  for (const Portfolio* portfolio : {&ranking.modules, &ranking.functions}) {
    const size_t recipes = portfolio->recipes.size();
    if (recipes > 0)
      CheckShape(*portfolio->scorer, Attempts::InputSize(kFeatureCount, recipes), recipes);
  }
}

void Check(const Stepping& stepping) {
  if (stepping.horizon < 1 || stepping.horizon > kMaxHorizon) {
    throw InputError(std::format("the horizon must be from 1 to {}", kMaxHorizon));
  }
  const size_t inputs =
      ObservationSpec(stepping.observation).Labels(Names(stepping.actions)).size();
  CheckShape(*stepping.scorer, inputs, stepping.actions.size());
}

void Check(const Policy& policy) {
  FindObjective(policy.objective);
  std::visit([](const auto& body) { Check(body); }, policy.body);
}

Policy Parse(const std::string& bytes) {
  if (bytes.empty()) throw InputError("the file is empty");
  // The kind comes first, after its tag and length, and so shows even in a file that does not
  // parse.
  if (bytes.find(kKind) != 2) throw InputError("not a passgym policy");
  stored::PolicyFile file;
  const bool is_whole =
      file.ParseFromString(bytes) && file.checksum() == Digest::Of(file.policy()).low;
  if (!is_whole || file.kind() != kKind || file.format_version() == 0)
    throw InputError("the policy is damaged or cut short");
  if (file.format_version() > kFormatVersion) {
    throw InputError(std::format("has format version {}; this passgym reads up to {}",
                                 file.format_version(), kFormatVersion));
  }
  Policy policy = DecodePolicy(file.policy());
  Check(policy);
  return policy;
}

template <typename Work>
auto Naming(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(std::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace

Policy ReadPolicy(const std::filesystem::path& path) {
  const std::string bytes = ReadFile(path, kMaxPolicyBytes);
  Policy policy = Naming(path, [&] { return Parse(bytes); });
  policy.name = path;
  return policy;
}

void WritePolicy(const std::filesystem::path& path, const Policy& policy) {
  Naming(path, [&] { Check(policy); });
  stored::PolicyFile file;
  file.set_kind(std::string(kKind));
  file.set_format_version(kFormatVersion);
  file.set_policy(EncodePolicy(policy));
  file.set_checksum(Digest::Of(file.policy()).low);
  if (file.ByteSizeLong() > kMaxPolicyBytes) {
    throw InputError(
        std::format("{}: a policy may have at most {} MiB", path.string(), kMaxPolicyBytes >> 20));
  }
  WriteFileAtomically(path, file.SerializeAsString());
}

}  // namespace passgym
