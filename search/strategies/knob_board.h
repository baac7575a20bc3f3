// Candidates for speed, seen as settings of the knobs among the baseline's stages.
#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "search/evaluator.h"

namespace passgym {

class KnobBoard {
 public:
  static constexpr size_t kStages = 4;

  struct Setting {
    size_t knob;
    int action;
    double weight;
  };

  struct Genome {
    std::map<size_t, int> settings;         // The action for each knob that is turned.
    std::array<Candidate, kStages> passes;  // Ahead of each stage's knobs.
    double cost = kRejected;
  };

  // The baseline is among the actions.
  explicit KnobBoard(std::span<const Action> actions);

  const std::vector<Setting>& settings() const { return settings_; }
  // The actions that belong to no knob.
  const Candidate& passes() const { return passes_; }

  Candidate Spell(const Genome& genome) const;
  Genome Read(const Candidate& candidate) const;

  // Takes most of the settings that only one of the two has, and the passes of the first.
  static Genome Cross(Genome first, const Genome& second, Rng& rng);

 private:
  int baseline_;
  std::vector<Setting> settings_;
  Candidate passes_;
  Candidate stages_;
};

}  // namespace passgym
