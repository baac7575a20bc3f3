#include "search/strategies/mcts.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "search/hyperparameters.h"

namespace passgym::search {
namespace {

struct TreeNode {
  Evaluation evaluation;
  double best = evaluation.cost;
  int visits = 0;
  std::vector<TreeNode*> children;
};

// Values are in units of the gain so far, or of this fraction of the root's cost if that is more.
constexpr double kSmallestUnit = 0.01;

std::vector<TreeNode*> PathToExpand(TreeNode& root) {
  const double unit =
      std::max(root.evaluation.cost - root.best, kSmallestUnit * root.evaluation.cost);
  for (std::vector<TreeNode*> path = {&root};;) {
    TreeNode& node = *path.back();
    const double allowed = Hyperparameter("mcts.widening") *
                           std::pow(++node.visits, Hyperparameter("mcts.widening_power"));
    if (static_cast<double>(node.children.size()) < std::max(std::floor(allowed), 1.0)) return path;
    path.push_back(*std::ranges::min_element(node.children, {}, [&](const TreeNode* child) {
      return child->best - unit * Hyperparameter("mcts.exploration") *
                               std::sqrt(std::log(node.visits) / (child->visits + 1));
    }));
  }
}

}  // namespace

void Mcts::Explore(Neighbourhood& neighbourhood, Evaluation start) {
  std::deque<TreeNode> nodes = {{std::move(start)}};
  while (!neighbourhood.Exhausted()) {
    const std::vector<TreeNode*> path = PathToExpand(nodes.front());
    TreeNode& parent = *path.back();
    Evaluation child =
        neighbourhood.Improve(parent.evaluation, WholeHyperparameter("round.variants"));
    for (TreeNode* node : path) node->best = std::min(node->best, child.cost);
    if (child.plan != parent.evaluation.plan)
      parent.children.push_back(&nodes.emplace_back(std::move(child)));
  }
}

}  // namespace passgym::search
