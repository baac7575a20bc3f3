#include "search/policy_file.h"

#include <format>

#include "base/files.h"
#include "base/text.h"
#include "env/objective.h"
#include "env/observation.h"
#include "models/attempts.h"
#include "models/features.h"
#include "models/policy_file.h"
#include "models/predictor.h"

namespace passgym::search {
namespace {

constexpr int kMaxHorizon = 100'000;

void CheckShape(const models::Scorer& scorer, size_t inputs, size_t outputs) {
  if (scorer.inputs() == inputs && scorer.outputs() == outputs) return;
  throw base::InputError(
      std::format("the network takes {} values and gives {} scores, but must take {} and give {}",
                  scorer.inputs(), scorer.outputs(), inputs, outputs));
}

void Check(const models::Ranking& ranking) {
  if (ranking.modules.plans.empty()) throw base::InputError("the portfolio is empty");
  for (const models::Portfolio* portfolio : {&ranking.modules, &ranking.functions}) {
    const size_t plans = portfolio->plans.size();
    if (plans > 0)
      CheckShape(*portfolio->scorer, models::Attempts::InputSize(models::kFeatureCount, plans),
                 plans);
  }
}

void Check(const models::Stepping& stepping) {
  if (stepping.horizon < 1 || stepping.horizon > kMaxHorizon) {
    throw base::InputError(std::format("the horizon must be from 1 to {}", kMaxHorizon));
  }
  const size_t inputs =
      env::ObservationSpec(stepping.observation).Labels(base::Names(stepping.actions)).size();
  CheckShape(*stepping.scorer, inputs, stepping.actions.size());
}

void Check(const models::Predictor& predictor) { models::CheckPredictor(predictor); }

void Check(const models::Policy& policy) {
  env::FindObjective(policy.objective);
  std::visit([](const auto& body) { Check(body); }, policy.body);
}

template <typename Work>
auto Naming(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const base::InputError& error) {
    throw base::InputError(std::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace

models::Policy ReadPolicy(const std::filesystem::path& path) {
  const std::string bytes = base::ReadFile(path, models::kMaxPolicyBytes);
  return Naming(path, [&] {
    models::Policy policy = models::ParsePolicyFile(bytes);
    Check(policy);
    policy.name = path;
    return policy;
  });
}

void WritePolicy(const std::filesystem::path& path, const models::Policy& policy) {
  base::WriteFileAtomically(path, Naming(path, [&] {
                              Check(policy);
                              return models::PolicyFileOf(policy);
                            }));
}

}  // namespace passgym::search
