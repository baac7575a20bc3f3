// Model-based search, for objectives that are costly to measure. It draws several times as many
// moves as it tries, and takes those with the highest upper confidence bound under a GainModel.
#pragma once

#include "search/hyperparameters.h"
#include "search/local_search.h"

namespace passgym::search {

class Surrogate final : public LocalSearch {
 public:
  // `proposals` are ranked for each move that is tried.
  explicit Surrogate(int proposals = WholeHyperparameter("surrogate.proposals"))
      : proposals_(proposals) {}

 private:
  void Explore(Neighbourhood& neighbourhood, Evaluation start) override;

  int proposals_;
};

}  // namespace passgym::search
