// Beam search. At each level every plan of the beam gets a short round, and the cheapest of the old
// and the new plans go on.
#pragma once

#include "search/local_search.h"

namespace passgym::search {

class Beam final : public LocalSearch {
  void Explore(Neighbourhood& neighbourhood, Evaluation start) override;
};

}  // namespace passgym::search
