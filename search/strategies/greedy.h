// Iterated greedy search. From the baseline, it tries other choices of the baseline's stages, every
// action at the end, at the front and in the middle, and every removal. It takes each change that
// pays at once. After a round without gain it drops half of the best pipeline's steps and builds it
// up again.
//
// Most actions do nothing in a given place, so they are tried in groups. A group that does harm is
// split, and only those of its actions that did something are tried again.
#pragma once

#include "search/strategy.h"

namespace passgym {

class Greedy final : public Strategy {
 public:
  void Search(Evaluator& evaluator, Rng& rng) override;
};

}  // namespace passgym
