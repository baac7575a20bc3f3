#include "search/strategies/per_function.h"

#include "search/hyperparameters.h"

namespace passgym::search {

void PerFunctionSearch::Explore(Neighbourhood& neighbourhood, Evaluation start) {
  FunctionMoves& moves = neighbourhood.function_moves();
  for (Evaluation base = std::move(start); !neighbourhood.Exhausted();) {
    const std::vector<Credit> credits =
        neighbourhood.Try(base, neighbourhood.Draw(base, WholeHyperparameter("round.variants")));
    for (const Credit& credit : credits) {
      for (const Move& move : credit.moves) moves.Learn(move, credit.gain);
    }
    const std::vector<Credit> winners = neighbourhood.Winners(credits);
    for (const Credit& winner : winners) {
      for (const Move& move : winner.moves) moves.NoteAdopted(move);
    }
    base = neighbourhood.OrBest(neighbourhood.Adopt(base, winners));
  }
}

}  // namespace passgym::search
