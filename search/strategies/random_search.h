// Random search: every candidate is the starting plan with random moves, drawn afresh. Nothing
// builds on a gain, so it is the floor that other strategies are measured against.
#pragma once

#include "search/local_search.h"

namespace passgym::search {

class RandomSearch final : public LocalSearch {
  void Explore(Neighbourhood& neighbourhood, Evaluation start) override;
};

}  // namespace passgym::search
