#include "search/strategies/per_function.h"

#include <algorithm>
#include <array>
#include <list>
#include <map>

#include "search/per_function/credit.h"
#include "search/per_function/function_moves.h"
#include "search/per_function/module_moves.h"

namespace passgym {
namespace {

constexpr int kRoundSize = 8;
constexpr double kLastListShare = 0.55;
// Functions' costs miss a few bytes, such as of jumps between them. So the base may stay this far
// behind the best.
constexpr double kDrift = 0.002;
constexpr int kModuleRoundEvery = 6;

// Options decide what other moves are worth, so they get two more rounds early on.
bool IsModulesTurn(int round) {
  return round == 1 || round == 3 || (round + 1) % kModuleRoundEvery == 0;
}

Blueprint With(Blueprint blueprint, const Change& change) {
  blueprint.Apply(change);
  return blueprint;
}

Blueprint With(Blueprint blueprint, const std::vector<Move>& moves) {
  for (const Move& move : moves) blueprint.Apply(move.change);
  return blueprint;
}

class Climb {
 public:
  Climb(Evaluator& evaluator, Rng& rng)
      : evaluator_(evaluator),
        rng_(rng),
        graph_(ParseFunctions(evaluator.SessionAfter({}).Read(View::kFunctions))),
        function_moves_(evaluator, graph_, rng),
        module_moves_(evaluator, graph_, rng),
        best_(evaluator.PipelineOf(evaluator.baseline())),
        base_(best_) {}

  void Run() {
    evaluator_.HoldBack(0);
    Open();
    int reserve = 1;  // For Close.
    for (const std::vector<Change>& settings : module_moves_.closing())
      reserve += static_cast<int>(settings.size());
    for (int round = 0; !evaluator_.Exhausted() && evaluator_.Remaining() > reserve + 1; ++round) {
      const int variants = std::min(kRoundSize, evaluator_.Remaining() - reserve) - 1;
      if (IsModulesTurn(round) || !FunctionRound(variants)) ModuleRound(variants);
    }
    Close();
  }

 private:
  std::vector<double> Costs(const std::vector<Blueprint>& blueprints) {
    std::vector<Query> queries;
    queries.reserve(blueprints.size());
    for (const Blueprint& blueprint : blueprints) queries.push_back({blueprint.Spell()});
    std::vector<double> costs;
    for (const Appraisal& appraisal : evaluator_.Appraise(queries)) {
      Consider(blueprints[costs.size()], appraisal.cost);
      costs.push_back(appraisal.cost);
    }
    return costs;
  }

  void Consider(const Blueprint& blueprint, double cost) {
    if (cost > best_cost_ || cost == kRejected) return;
    best_ = blueprint;
    best_cost_ = cost;
  }

  void Open() {
    std::vector<Blueprint> blueprints;
    for (const Candidate& opening : Openings(evaluator_)) {
      blueprints.push_back(With(Blueprint(evaluator_.PipelineOf(opening)), module_moves_.usual()));
    }
    if (evaluator_.best() != evaluator_.baseline())  // A policy has been at work.
      blueprints.push_back(
          Blueprint(evaluator_.PipelineOf(evaluator_.best())).WithFunctionsApart());
    Costs(blueprints);
    base_ = best_;
    if (!MayKeepFramePointer(evaluator_) || !KnowFunctions()) return;
    Judge({function_moves_.Appending(kFramePointer)});
  }

  void Close() {
    Costs({base_});
    for (const std::vector<Change>& settings : module_moves_.closing()) {
      std::vector<Blueprint> blueprints;
      blueprints.reserve(settings.size());
      for (const Change& change : settings) blueprints.push_back(With(best_, change));
      Costs(blueprints);
    }
    // A search that ends on time may have more left than it expected.
    while (!evaluator_.Exhausted()) Costs({With(best_, module_moves_.Draw(best_))});
  }

  // Changes that pay one by one are taken together.
  void ModuleRound(int variants) {
    std::vector<Change> changes;
    std::vector<Blueprint> blueprints = {base_};
    for (int i = 0; i < variants; ++i)
      blueprints.push_back(With(base_, changes.emplace_back(module_moves_.Draw(base_))));
    const std::vector<double> costs = Costs(blueprints);
    std::multimap<double, const Change*, std::greater<>> winners;  // The best has the last word.
    for (int i = 0; i < variants; ++i) {
      if (costs[i + 1] < costs[0]) winners.emplace(costs[i + 1], &changes[i]);
    }
    for (const auto& [cost, change] : winners) base_.Apply(*change);
    if (winners.size() > 1) Costs({base_});
    if (!winners.empty() || costs[0] > best_cost_) {
      base_ = best_;
      left_.clear();
    }
  }

  // Prices the base's functions ahead of its variants, which then need not.
  bool KnowFunctions() {
    if (left_.empty() && evaluator_.objective().function_costs != nullptr)
      left_ = evaluator_.Appraise(std::array{Query{base_.Spell(), false, true}}).front().functions;
    function_moves_.SetBase(base_, left_);
    return !left_.empty();
  }

  // False if there is nothing to try.
  bool FunctionRound(int variants) {
    if (!KnowFunctions()) return false;
    const size_t room = RoomForPasses(evaluator_.problem());
    const size_t length = std::min(base_.Spell().Text().size(), room);
    std::vector<std::vector<Move>> plans;
    for (int i = 0; i < variants; ++i) {
      // The slow ones go first, so that workers finish together.
      const bool only_last_list = i + rng_.Uniform() > variants * (1 - kLastListShare);
      std::vector<Move> moves = SecondChances(only_last_list);
      function_moves_.Fill(moves, only_last_list, room - length);
      if (!moves.empty()) plans.push_back(std::move(moves));
    }
    if (!plans.empty()) Judge(plans);
    return !plans.empty();
  }

  std::vector<Move> SecondChances(bool only_last_list) {
    std::vector<Move> moves;
    Functions taken;
    second_chances_.remove_if([&](const Move& move) {
      if ((move.purpose == Move::Purpose::kLastPasses) != only_last_list ||
          Overlap(move.reach, taken))
        return false;
      taken.insert(move.reach.begin(), move.reach.end());
      moves.push_back(move);
      return true;
    });
    return moves;
  }

  // The base is priced along with its variants, so that workers need not wait for it.
  void Judge(const std::vector<std::vector<Move>>& plans) {
    std::vector<Query> queries = {{base_.Spell(), true, true}};
    for (const std::vector<Move>& moves : plans)
      queries.push_back({With(base_, moves).Spell(), false, true});
    const std::vector<Appraisal> appraisals = evaluator_.Appraise(queries);
    const Appraisal& base = appraisals.front();
    Consider(base_, base.cost);
    std::vector<Credit> winners;
    for (size_t i = 0; i < plans.size(); ++i) {
      if (base.failed || appraisals[i + 1].failed) continue;
      for (Credit& credit :
           ShareOut(plans[i], base.functions, appraisals[i + 1].functions, graph_)) {
        for (const Move& move : credit.moves) function_moves_.Learn(move, credit.gain);
        const bool is_tidier =
            credit.moves.size() == 1 && credit.moves.front().purpose == Move::Purpose::kTidying;
        if (credit.gain > 0 || (credit.gain == 0 && is_tidier))
          winners.push_back(std::move(credit));
      }
    }
    left_ = base.functions;
    const double expected = base.cost - Adopt(std::move(winners));
    if (expected <= best_cost_ * (1 + kDrift)) return;
    base_ = best_;
    left_.clear();
  }

  // Takes the best move for each function, and returns the gain that they promise.
  double Adopt(std::vector<Credit> winners) {
    std::ranges::stable_sort(winners, std::greater(), [](const Credit& credit) {
      return std::pair(credit.gain, credit.gain > 0 ? 0 : credit.moves.front().change.edits.size());
    });
    double gain = 0;
    Functions taken;
    for (Credit& winner : winners) {
      if (Overlap(winner.reach, taken)) {
        if (winner.gain > 0 && winner.moves.size() == 1)
          second_chances_.push_back(winner.moves.front());
        continue;
      }
      taken.merge(winner.reach);
      gain += winner.gain;
      for (const Move& move : winner.moves) {
        base_.Apply(move.change);
        function_moves_.NoteAdopted(move);
        if (move.purpose == Move::Purpose::kInlining) left_.clear();
      }
    }
    return gain;
  }

  Evaluator& evaluator_;
  Rng& rng_;
  CallGraph graph_;
  FunctionMoves function_moves_;
  ModuleMoves module_moves_;
  Blueprint best_;
  double best_cost_ = kRejected;
  Blueprint base_;
  FunctionCosts left_;  // The functions that the base leaves. Empty if that is not known.
  std::list<Move> second_chances_;  // Moves that paid, but less than another on the same function.
};

}  // namespace

void PerFunctionSearch::Search(Evaluator& evaluator, Rng& rng) { Climb(evaluator, rng).Run(); }

}  // namespace passgym
