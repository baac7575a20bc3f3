#include "models/prediction.h"

#include <cmath>
#include <optional>
#include <set>

#include "models/exact_network.h"
#include "plan/baseline_stages.h"

namespace passgym::models {
namespace {

constexpr int kMostFlips = 8;  // At one site.

// Within half a per cent. Every step is exact for a network's output, so no maths library has a
// say.
double PowerOfTwo(double exponent) {
  const double within = std::clamp(exponent, -12.0, 6.0);
  const double whole = std::floor(within);
  const double rest = within - whole;
  return std::ldexp(1 + (rest * (0.65625 + (0.34375 * rest))), static_cast<int>(whole));
}

// The back end may refuse IPRA in a function with a frame pointer. A second run of one of the
// baseline's stages gains too little for its time, unless a try shows otherwise.
bool NeedsTry(const plan::Choice& choice) {
  return choice.decision()->guard == plan::Guard::kKnownClobbers ||
         choice.name.starts_with(plan::kBaselineAction);
}

int CallCount(const FunctionFeatures& callee, Counts<kCallNames>::Slot slot) {
  return callee.calls.at(slot.index);
}

}  // namespace

struct Prediction::Shared {
  struct Part {
    std::optional<ExactNetwork> network;
    Held start;
    std::vector<bool> suits;
  };

  const Part& operator[](SiteRole role) const { return parts.at(static_cast<size_t>(role)); }

  Predictor predictor;
  ProgramFeatures features;
  plan::Choices start;  // Those that suit.
  std::vector<Part> parts;
};

Prediction::Prediction(const Predictor& predictor, ProgramFeatures features,
                       const std::function<bool(const plan::Choice&)>& suits) {
  auto shared = std::make_shared<Shared>(Shared{predictor, std::move(features)});
  std::ranges::copy_if(predictor.start, std::back_inserter(shared->start), suits);
  for (const SiteRole role : kSiteRoles) {
    Shared::Part& part =
        shared->parts.emplace_back(Shared::Part{.start = StartOf(predictor, role)});
    if (!part.start.empty()) part.network.emplace(*predictor[role].network);
    std::ranges::transform(predictor[role].choices, std::back_inserter(part.suits), suits);
  }
  shared_ = shared;

  sites_.push_back({SiteRole::kModule, "", (*shared)[SiteRole::kModule].start});
  Decide(0);
  DecideCallees();
  std::set<std::string> kept_out_of_line;
  for (size_t site = 1; site < sites_.size(); ++site) {
    for (size_t choice = 0; choice < sites_[site].held.size(); ++choice) {
      if (sites_[site].held[choice] && ChoicesAt(site)[choice].name == "inline=never")
        kept_out_of_line.insert(sites_[site].name);
    }
  }
  for (const auto& [name, function] : shared->features.functions) {
    if (!function.is_left && !kept_out_of_line.contains(name)) continue;
    sites_.push_back({SiteRole::kFunction, name, (*shared)[SiteRole::kFunction].start});
    Decide(sites_.size() - 1);
  }
}

const plan::Choices& Prediction::ChoicesAt(size_t site) const {
  return shared_->predictor[sites_[site].role].choices;
}

const ProgramFeatures& Prediction::features() const { return shared_->features; }

bool Prediction::MayFlip(size_t site, size_t choice) const {
  const auto& [role, name, held] = sites_[site];
  if (!(*shared_)[role].suits[choice]) return false;
  if (role != SiteRole::kCallee) return true;
  const FunctionFeatures& callee = features().functions.at(name);
  return ChoicesAt(site)[choice].name == "inline=never" ? CallCount(callee, "Inlined") > 0
                                                        : CallCount(callee, "Declined") > 0;
}

void Prediction::Flip(size_t site, size_t choice) {
  models::Flip(ChoicesAt(site), choice, sites_[site].held);
}

void Prediction::Reset(size_t site) { sites_[site].held = (*shared_)[sites_[site].role].start; }

std::vector<Estimate> Prediction::Estimates(size_t site) const {
  const auto& [role, name, held] = sites_[site];
  const Shared::Part& part = (*shared_)[role];
  if (!part.network) return {};
  const std::vector<double> outputs =
      part.network->Outputs(InputOf(features(), role, name, part.start, held));
  std::vector<Estimate> estimates(held.size());
  for (size_t i = 0; i < held.size(); ++i) {
    const double upside = PowerOfTwo(outputs[i]);
    const double mean = upside - PowerOfTwo(outputs[held.size() + i]);
    // The network speaks of flips away from the start.
    estimates[i] =
        held[i] == part.start[i] ? Estimate{mean, upside} : Estimate{-mean, upside - mean};
  }
  return estimates;
}

std::pair<size_t, double> Prediction::BestFlip(size_t site) const {
  const auto& [role, name, held] = sites_[site];
  const Held& start = (*shared_)[role].start;
  const Predictor::Part& part = shared_->predictor[role];
  // With few bits, no product below is rounded.
  const double caution = std::round(part.caution * 256) / 256;
  std::set<const plan::Decision*> decided;
  for (size_t i = 0; i < held.size(); ++i) {
    if (held[i] != start[i]) decided.insert(part.choices[i].decision());
  }
  std::pair<size_t, double> best;
  for (size_t i = 0; const auto& [mean, upside] : Estimates(site)) {
    const double margin = mean - (caution * (upside - mean)) - part.least_gain;
    if (margin > best.second && MayFlip(site, i) && !NeedsTry(part.choices[i]) &&
        !decided.contains(part.choices[i].decision()))
      best = {i, margin};
    ++i;
  }
  return best;
}

void Prediction::Decide(size_t site) {
  for (int flips = 0; flips < kMostFlips; ++flips) {
    const auto [choice, margin] = BestFlip(site);
    if (margin == 0) return;
    Flip(site, choice);
  }
}

// Each gain is predicted with the other callees as they were, so of a caller and its callee only
// one is flipped. A chain of them could otherwise double the code at each link.
void Prediction::DecideCallees() {
  std::multimap<double, std::pair<size_t, size_t>, std::greater<>> flips;
  for (const auto& [name, function] : features().functions) {
    if (function.calls.empty()) continue;
    sites_.push_back({SiteRole::kCallee, name, (*shared_)[SiteRole::kCallee].start});
    const auto [choice, margin] = BestFlip(sites_.size() - 1);
    if (margin > 0) flips.insert({margin * BytesOfUnit(function), {sites_.size() - 1, choice}});
  }
  std::set<std::string> flipped;
  std::set<std::string> their_callers;
  for (const auto& [bytes, flip] : flips) {
    const std::string& name = sites_[flip.first].name;
    const std::vector<std::string>& callers = features().functions.at(name).callers;
    const auto is_flipped = [&](const std::string& caller) { return flipped.contains(caller); };
    if (their_callers.contains(name) || std::ranges::any_of(callers, is_flipped)) continue;
    Flip(flip.first, flip.second);
    flipped.insert(name);
    their_callers.insert(callers.begin(), callers.end());
  }
}

plan::Plan Prediction::Plan() const {
  plan::Plan plan = plan::Plan::Baseline();
  for (const plan::Choice& choice : shared_->start) plan.Add({}, choice);
  for (size_t site = 0; site < sites_.size(); ++site) {
    const auto& [role, name, held] = sites_[site];
    const Shared::Part& part = (*shared_)[role];
    const plan::Choices& choices = ChoicesAt(site);
    // A choice that is taken back goes first, since another of its decision may take its place.
    for (const bool is_held : {false, true}) {
      for (size_t i = 0; i < held.size(); ++i) {
        if (held[i] != is_held || held[i] == part.start[i] || !part.suits[i]) continue;
        plan::Edit edit = plan.Flipping({name}, choices[i]);
        plan.Apply(edit);
        if (role != SiteRole::kFunction || choices[i].ActsLast()) continue;
        // Until inlining is over, a function's code is spread over its family.
        for (const std::string& member : features().functions.at(name).family) {
          edit.site = {member};
          if (!plan.Has(edit.site, {"inline=never"})) plan.Apply(edit);
        }
      }
    }
  }
  return plan;
}

}  // namespace passgym::models
