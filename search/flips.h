// Tries a prediction's flips, one at each site and many sites in one compile.
#pragma once

#include <set>
#include <vector>

#include "models/prediction.h"
#include "search/credit.h"
#include "search/program_evaluator.h"

namespace passgym::search {

// Runs the baseline's passes once.
models::ProgramFeatures FeaturesOf(env::Problem& problem);

// With only the choices that suit the problem.
models::Prediction PredictionFor(const models::Predictor& predictor,
                                 models::ProgramFeatures features, const env::Problem& problem);

// A small function's own passes may decide whether its callers inline it.
bool MayYetBeInlined(const std::string& function, const Evaluation& evaluation);

struct TriedFlip {
  size_t site;
  size_t choice;
  double gain;  // In the objective's unit.
};

class FlipTrier {
 public:
  // Which flips go into a candidate. Those that act last compile much faster.
  enum class Round { kModule, kCallees, kEarly, kLast };

  // `evaluation` is of the prediction's plan, with its cost and its functions' costs.
  FlipTrier(const models::Prediction& base, const Evaluation& evaluation, Evaluator& evaluator,
            base::Rng& rng);

  // Draws flips that it has not tried, by the worth of a try, and compiles one candidate. Leaves
  // out the flips whose effects cannot be told apart.
  std::vector<TriedFlip> Try(Round round);

 private:
  // Of each choice, 0 for those that the round may not draw.
  std::vector<double> WeightsAt(size_t site, Round round) const;
  env::Functions ReachOf(size_t site, Round round) const;
  void Draw(models::SiteRole role, Round round, Variant& moves);

  const models::Prediction& base_;
  const Evaluation& evaluation_;
  Evaluator& evaluator_;
  base::Rng& rng_;
  std::vector<std::vector<double>> worths_;  // By site and choice. 0 once it has been tried.
  std::vector<bool> acts_last_;              // By a function's choice.
};

}  // namespace passgym::search
