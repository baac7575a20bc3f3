#include "search/strategies/mcts.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <unordered_set>
#include <utility>

#include "search/edits.h"
#include "search/logbook.h"

namespace passgym {
namespace {

// A node starts playouts of its own while it has had fewer than kWidening * visits^kWideningPower.
constexpr double kWidening = 1.5;
constexpr double kWideningPower = 0.6;

// Values are in units of the gain so far, or of this fraction of the baseline if that is more.
constexpr double kSmallestUnit = 0.01;
constexpr double kExploration = 0.15;

struct Playout {
  Candidate candidate;
};

class Tree {
 public:
  Tree(const Evaluator& evaluator, const Trial& baseline) : evaluator_(evaluator) { Add(baseline); }

  // Counts the visit at once, so that playouts which wait for their outcomes spread out.
  Playout Select(Rng& rng) {
    Node* node = &nodes_.front();
    std::ptrdiff_t depth = 0;
    for (;; ++depth, node = &MostPromisingChild(*node)) {
      const double allowed = kWidening * std::pow(++node->visits, kWideningPower);
      if (node->children.empty() || node->playouts < allowed) break;
    }
    ++node->playouts;
    const Candidate& best = node->best->effective;
    Candidate candidate = Mutated({best.begin() + depth, best.end()}, evaluator_, rng);
    candidate.insert(candidate.begin(), best.begin(), best.begin() + depth);
    return {std::move(candidate)};
  }

  void Add(const Trial& outcome) {
    if (outcome.cost == kRejected) return;
    const bool is_new = states_.insert(outcome.state).second;
    if (!is_new && !Beats(outcome, nodes_.front())) return;
    const Trial& trial = trials_.emplace_back(outcome);
    Node* node = &nodes_.front();
    for (auto step = trial.effective.begin();; ++step) {
      if (Beats(trial, *node)) node->best = &trial;
      if (step == trial.effective.end()) return;
      Node*& child = node->children[*step];
      if (child == nullptr) child = &nodes_.emplace_back();
      node = child;
    }
  }

 private:
  struct Node {
    const Trial* best = nullptr;  // Of the pipelines that start with this prefix.
    int visits = 0;
    int playouts = 0;
    std::map<int, Node*> children;  // By action.
  };

  static bool Beats(const Trial& trial, const Node& node) {
    return node.best == nullptr || IsBetter(trial, *node.best);
  }

  Node& MostPromisingChild(const Node& node) const {
    const double baseline = evaluator_.baseline_cost();
    const double unit = std::max(baseline - nodes_.front().best->cost, kSmallestUnit * baseline);
    const auto bound = [&](const auto& edge) {
      const Node& child = *edge.second;
      const double doubt = std::sqrt(std::log(node.visits) / (child.visits + 1));
      return child.best->cost - unit * kExploration * doubt;
    };
    return *std::ranges::min_element(node.children, {}, bound)->second;
  }

  const Evaluator& evaluator_;
  std::deque<Node> nodes_{1};  // The root first.
  std::deque<Trial> trials_;
  std::unordered_set<Digest, Digest::Hash> states_;
};

}  // namespace

void Mcts::Search(Evaluator& evaluator, Rng& rng) {
  Logbook logbook(evaluator);
  Tree tree(evaluator, logbook.start());
  logbook.Run([&] { return tree.Select(rng); },
              [&](const Playout&, const Trial& trial) {
                tree.Add(trial);
                return true;
              });
}

}  // namespace passgym
