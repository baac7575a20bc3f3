// Hill climbing: random moves from the best plan so far, of which those that pay are kept.
#pragma once

#include "search/local_search.h"

namespace passgym::search {

class HillClimbing final : public LocalSearch {
  void Explore(Neighbourhood& neighbourhood, Evaluation start) override;
};

}  // namespace passgym::search
