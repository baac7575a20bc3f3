#include "search/policy_file.h"

#include <format>

#include "base/files.h"
#include "base/text.h"
#include "env/observation.h"
#include "models/attempts.h"
#include "models/features.h"
#include "models/policy_file.h"

namespace passgym {
namespace {

constexpr int kMaxHorizon = 100'000;

void CheckShape(const Scorer& scorer, size_t inputs, size_t outputs) {
  if (scorer.inputs() == inputs && scorer.outputs() == outputs) return;
  throw InputError(
      std::format("the network takes {} values and gives {} scores, but must take {} and give {}",
                  scorer.inputs(), scorer.outputs(), inputs, outputs));
}

void Check(const Ranking& ranking) {
  if (ranking.modules.plans.empty()) throw InputError("the portfolio is empty");
  for (const Portfolio* portfolio : {&ranking.modules, &ranking.functions}) {
    const size_t plans = portfolio->plans.size();
    if (plans > 0) CheckShape(*portfolio->scorer, Attempts::InputSize(kFeatureCount, plans), plans);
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
  return Naming(path, [&] {
    Policy policy = ParsePolicyFile(bytes);
    Check(policy);
    policy.name = path;
    return policy;
  });
}

void WritePolicy(const std::filesystem::path& path, const Policy& policy) {
  WriteFileAtomically(path, Naming(path, [&] {
                        Check(policy);
                        return PolicyFileOf(policy);
                      }));
}

}  // namespace passgym
