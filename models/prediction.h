// A predictor's choices for one program. It flips the choice with the best predicted gain at a
// site, predicts again with that choice made, and stops once none is likely to pay.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "models/predictor.h"

namespace passgym::models {

// Of a flip, in the units of BytesOfUnit.
struct Estimate {
  // What a try is expected to gain over following the mean.
  double WorthOfTry() const { return std::max(upside - std::max(mean, 0.0), 0.0); }

  double mean = 0;
  double upside = 0;  // The mean of its positive part.
};

// Copies are cheap, and share the features and the networks.
class Prediction {
 public:
  struct Site {
    SiteRole role;
    std::string name;  // Empty for the module.
    Held held;
  };

  // Makes the predictor's choices among those that suit.
  Prediction(const Predictor& predictor, ProgramFeatures features,
             const std::function<bool(const plan::Choice&)>& suits);

  // The module, the callees, and the functions that those leave.
  const std::vector<Site>& sites() const { return sites_; }
  const plan::Choices& ChoicesAt(size_t site) const;
  const ProgramFeatures& features() const;

  bool MayFlip(size_t site, size_t choice) const;
  void Flip(size_t site, size_t choice);
  void Reset(size_t site);

  // For each of the site's choices.
  std::vector<Estimate> Estimates(size_t site) const;

  plan::Plan Plan() const;

 private:
  struct Shared;

  // The flip that is likeliest to pay and by how much, or a margin of 0.
  std::pair<size_t, double> BestFlip(size_t site) const;
  void Decide(size_t site);
  void DecideCallees();

  std::shared_ptr<const Shared> shared_;
  std::vector<Site> sites_;
};

}  // namespace passgym::models
