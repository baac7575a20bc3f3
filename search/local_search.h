// What the strategies that move from plan to plan share. They work in rounds: a round tries a few
// variants of a base plan, and then the base with the moves of theirs that paid. One compile prices
// every function, so one variant can try a different move on each.
#pragma once

#include <list>
#include <vector>

#include "search/credit.h"
#include "search/function_moves.h"
#include "search/module_moves.h"
#include "search/strategy.h"

namespace passgym::search {

// Clang's own opening, with the module's choices that help more often than not.
plan::Plan UsualPlan(const env::Space& space);

// The same, but it marks any code that was compiled for speed, in the first way that is not
// refused.
plan::Plan UsualPlanWithMarks(Evaluator& evaluator);

// The evaluations that it returns have their functions' costs, if the objective can tell.
class Neighbourhood {
 public:
  Neighbourhood(Evaluator& evaluator, base::Rng& rng);

  // The best of the openings, and of what a policy has found, after the first sweeps.
  Evaluation Start();

  // Whether only the budget for Close is left.
  bool Exhausted() const;

  // For the next round, which is the module's or the functions'. There are at most `most`.
  std::vector<Variant> Draw(const Evaluation& base, int most);
  bool IsModulesTurn(const Evaluation& base) const;
  int RoomFor(int variants) const;

  // What each move was worth. A variant that fails gains minus infinity.
  std::vector<Credit> Try(const Evaluation& base, const std::vector<Variant>& variants);

  // Of the credits that gain, or that trim for free, the best for each function. A move that lost
  // to a better one on the same function is drawn again.
  std::vector<Credit> Winners(std::vector<Credit> credits);

  // The base with these moves, or with one of the module's alone if that is better.
  Evaluation Adopt(const Evaluation& base, const std::vector<Credit>& credits);

  // A whole round.
  Evaluation Improve(const Evaluation& base, int most_variants);

  Evaluation Evaluate(const plan::Plan& plan, const Evaluation* parent);

  // For plans of which only the best matters.
  void Offer(const std::vector<plan::Plan>& plans, const Evaluation* parent);

  // The evaluation, unless it has fallen behind the best one.
  Evaluation OrBest(Evaluation evaluation);

  // Tries the choices that tie functions together, and spends what is left.
  void Close();

  bool KeepsModule() const { return evaluator_.options().kept_module.has_value(); }

  Evaluator& evaluator() { return evaluator_; }
  base::Rng& rng() { return rng_; }
  FunctionMoves& function_moves() { return function_moves_; }
  ModuleMoves& module_moves() { return module_moves_; }

 private:
  void Note(const Evaluation& evaluation);
  Evaluation Best();
  plan::Plan UsualThatPays();
  Evaluation Sweep(const Evaluation& base);
  Variant Retries(bool keeps_to_last_slot);

  Evaluator& evaluator_;
  base::Rng& rng_;
  const env::Space& space_;
  FunctionMoves function_moves_;
  ModuleMoves module_moves_;
  Evaluation best_;  // The evaluator's may be a policy's, with its functions tied.
  int round_ = 0;
  std::list<Move> retries_;
};

class LocalSearch : public Strategy {
 public:
  void Search(Evaluator& evaluator, base::Rng& rng) final;

 private:
  // Goes on until the neighbourhood is exhausted.
  virtual void Explore(Neighbourhood& neighbourhood, Evaluation start) = 0;
};

}  // namespace passgym::search
