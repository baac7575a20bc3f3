#include "search/strategies/greedy.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

#include "search/edits.h"
#include "search/logbook.h"

namespace passgym {
namespace {

constexpr int kGroupSize = 7;
constexpr int kRestagings = 24;

struct Replacement {
  double place;     // From 0 at the front to 1 at the end, so it outlasts changes to the pipeline.
  Candidate group;  // To insert. If empty, the step at the place is removed.

  std::ptrdiff_t IndexAmong(std::ptrdiff_t places) const {
    return std::lround(place * static_cast<double>(places - 1));
  }

  Candidate AppliedTo(Candidate candidate) const {
    const std::ptrdiff_t size = std::ssize(candidate);
    if (!group.empty()) {
      candidate.insert(candidate.begin() + IndexAmong(size + 1), group.begin(), group.end());
    } else if (size > 0) {
      candidate.erase(candidate.begin() + IndexAmong(size));
    }
    return candidate;
  }
};

class Descent {
 public:
  Descent(Evaluator& evaluator, Rng& rng)
      : evaluator_(evaluator), rng_(rng), logbook_(evaluator), current_(logbook_.start()) {}

  void Run() {
    while (!logbook_.Exhausted()) {
      const double before = current_.cost;
      Restage();
      Sweep(Insertions([] { return 1.0; }));
      Sweep(Insertions([] { return 0.0; }));
      Sweep(Insertions([&] { return rng_.Uniform(); }));
      Sweep(Removals());
      if (current_.cost == before) Restart();
    }
  }

 private:
  void Restage() {
    const Candidate start = current_.effective;
    const auto next = [&](Rng& dice) { return Restaged(start, evaluator_, dice); };
    for (int i = 0; i < kRestagings; ++i) {
      logbook_.Foresee(next, rng_);
      if (const Trial& trial = logbook_.Try(next(rng_)); IsBetter(trial, current_))
        current_ = trial;
    }
  }

  // Every action once, in random groups.
  std::deque<Replacement> Insertions(const std::function<double()>& place) {
    Candidate actions(evaluator_.action_count());
    std::iota(actions.begin(), actions.end(), 0);
    std::deque<Replacement> moves;
    while (!actions.empty()) {
      if (moves.empty() || moves.back().group.size() == kGroupSize) moves.push_back({place(), {}});
      std::swap(actions[rng_.Below(actions.size())], actions.back());
      moves.back().group.push_back(actions.back());
      actions.pop_back();
    }
    return moves;
  }

  std::deque<Replacement> Removals() const {
    const int last = static_cast<int>(current_.effective.size()) - 1;
    std::deque<Replacement> moves;
    for (int step = last; step >= 0 && last > 0; --step) moves.push_back({1.0 * step / last, {}});
    return moves;
  }

  void Sweep(std::deque<Replacement> moves) {
    for (; !moves.empty() && !logbook_.Exhausted(); moves.pop_front()) {
      logbook_.Foresee(
          [&, next = size_t{0}](Rng&) mutable {
            return moves[std::min(next++, moves.size() - 1)].AppliedTo(current_.effective);
          },
          rng_);
      const Replacement& move = moves.front();
      const Trial& trial = logbook_.Try(move.AppliedTo(current_.effective));
      if (IsBetter(trial, current_)) {
        current_ = trial;
      } else if (trial.cost > current_.cost && trial.state != current_.state) {
        const Candidate suspects = Suspects(move, trial);
        if (suspects.size() < 2) continue;
        const auto middle = suspects.begin() + std::ssize(suspects) / 2;
        moves.push_back({move.place, {suspects.begin(), middle}});
        moves.push_back({move.place, {middle, suspects.end()}});
      }
    }
  }

  // The actions of the move that may have done the harm.
  Candidate Suspects(const Replacement& move, const Trial& trial) const {
    if (trial.cost == kRejected) return move.group;
    const std::vector<bool> acted = StepsThatActed(move.AppliedTo(current_.effective), trial);
    std::ptrdiff_t index = move.IndexAmong(std::ssize(current_.effective) + 1);
    Candidate suspects;
    for (const int action : move.group) {
      if (acted[index++]) suspects.push_back(action);
    }
    return suspects;
  }

  void Restart() {
    Candidate half = evaluator_.best();
    std::erase_if(
        half, [&](int action) { return !IsFromBaseline(action, evaluator_) && rng_.Chance(0.5); });
    const Trial& trial = logbook_.Try(half);
    current_ = trial.cost < evaluator_.baseline_cost() ? trial : logbook_.start();
  }

  Evaluator& evaluator_;
  Rng& rng_;
  Logbook logbook_;
  Trial current_;
};

}  // namespace

void Greedy::Search(Evaluator& evaluator, Rng& rng) { Descent(evaluator, rng).Run(); }

}  // namespace passgym
