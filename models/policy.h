// What has been learnt about choosing plans: observations in, scores of actions or of whole
// plans out.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "plan/action.h"
#include "plan/plan.h"

namespace passgym::models {

// Threads may share one.
class Scorer {
 public:
  virtual ~Scorer() = default;

  // One for each choice. Higher is better, and their softmax is a distribution to draw from.
  virtual std::vector<float> Scores(std::span<const float> input) const = 0;

  virtual size_t inputs() const = 0;
  virtual size_t outputs() const = 0;
};

// Its scorer reads the input of models/attempts.h, and scores these plans.
struct Portfolio {
  // Each fits any program. A module's has an opening and the module's choices; a function's has
  // only choices, at AnyFunction and its loops.
  std::vector<plan::Plan> plans;
  std::shared_ptr<const Scorer> scorer;
};

inline plan::Site AnyFunction() { return {"function"}; }

// Picks among whole plans.
struct Ranking {
  Portfolio modules;
  Portfolio functions;  // Empty unless the objective prices functions one by one.
};

// Picks one action after another, as in an Environment with these settings.
struct Stepping {
  std::vector<plan::Action> actions;
  std::vector<std::string> observation;
  int horizon = 0;
  bool starts_at_baseline = false;
  std::shared_ptr<const Scorer> scorer;
};

class Network;

// What a predictor decides about, in this order. A callee's choices are for all calls to it.
enum class SiteRole { kModule, kCallee, kFunction };
inline constexpr std::array kSiteRoles = {SiteRole::kModule, SiteRole::kCallee,
                                          SiteRole::kFunction};

// Predicts the gain of each choice at each site. See models/prediction.h.
struct Predictor {
  struct Part {
    plan::Choices choices;
    // It reads InputOf. For a flip of each choice it gives the mean of the gain's positive part,
    // and then that of its negative part, as base-2 logarithms.
    std::shared_ptr<const Network> network;
    // A flip has to gain at least this much, and this share of what it is expected to risk.
    double least_gain = 0;
    double caution = 0;
  };

  const Part& operator[](SiteRole role) const { return parts.at(static_cast<size_t>(role)); }
  Part& operator[](SiteRole role) { return parts.at(static_cast<size_t>(role)); }

  plan::Choices start;  // The module's choices before any flip.
  std::array<Part, kSiteRoles.size()> parts;
};

struct Policy {
  std::string name;  // For messages.
  std::string objective;
  std::string llvm;                     // The version that it was trained with.
  std::vector<std::string> trained_on;  // Datasets or programs.
  std::string method;                   // The command that trained it, or a description.
  std::variant<Ranking, Stepping, Predictor> body;
};

}  // namespace passgym::models
