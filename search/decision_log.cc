#include "search/decision_log.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/json_text.h"
#include "base/text.h"
#include "search/credit.h"

namespace passgym::search {
namespace {

constexpr int kDecisionLogVersion = 1;
constexpr size_t kMostEditsShown = 6;

Evaluation ParentOf(const Request& request, const Evaluator& evaluator) {
  return request.parent != nullptr
             ? *request.parent
             : Evaluation{.plan = plan::Plan::Baseline(), .cost = evaluator.baseline_cost()};
}

// None if the outcome says nothing of them.
std::vector<Credit> CreditsOf(const Evaluation& parent, const Request& request,
                              const Evaluation& evaluation, const env::CallGraph& graph) {
  if (evaluation.failed() || parent.failed()) return {};
  const Variant moves = MovesTo(request.plan, parent, graph);
  if (moves.empty()) return {};
  const bool is_known = moves.front().reach.empty() ? request.wants_cost && parent.cost != kRejected
                                                    : request.wants_functions;
  return is_known ? AssignCredit(moves, parent, evaluation, graph) : std::vector<Credit>();
}

}  // namespace

std::string DecisionLog::LinesFor(const Evaluator& evaluator, const Request& request,
                                  const Evaluation& evaluation) const {
  using Line = nlohmann::ordered_json;
  const Evaluation parent = ParentOf(request, evaluator);
  const env::CallGraph& graph = extractor_.graph();
  std::string lines;
  for (const Credit& credit : CreditsOf(parent, request, evaluation, graph)) {
    Line edits = Line::array();
    for (const Move& move : credit.moves) {
      if (move.opening)
        edits.push_back({{"site", "module"},
                         {"choice", "opening=" + base::Join(*move.opening, ",")},
                         {"removed", false}});
      for (const auto& [site, choice, removes] : move.edits)
        edits.push_back({{"site", site == plan::Site() ? "module" : site.Name()},
                         {"choice", choice.Text()},
                         {"removed", removes}});
    }
    const std::string& function = credit.moves.front().function;
    const models::Features features =
        credit.reach.empty()
            ? extractor_.OfModule()
            : extractor_.OfFunction(function, graph.GoneInto(function, parent.functions));
    std::vector<double> rounded;
    for (const float feature : features) rounded.push_back(std::round(feature * 1e3) / 1e3);
    lines += base::JsonText({{"format_version", kDecisionLogVersion},
                             {"program", problem_.unit()->program.Label()},
                             {"evaluation", evaluator.evaluations()},
                             {"function", credit.reach.empty() ? Line() : Line(function)},
                             {"edits", edits},
                             {"cost", credit.cost},
                             {"gain", credit.gain},
                             {"features", rounded}}) +
             '\n';
  }
  return lines;
}

std::string CandidateLine(const ProgramEvaluator& evaluator, const Request& request,
                          const Evaluation& evaluation) {
  const env::Objective& objective = evaluator.problem().objective();
  const Evaluation parent = ParentOf(request, evaluator);
  std::string outcome = "rejected";
  if (!evaluation.failed()) {
    double sum = 0;
    for (const auto& [function, cost] : evaluation.functions) sum += cost;
    outcome = request.wants_cost ? env::CostText(evaluation.cost, objective)
                                 : env::CostText(sum, objective) + " in functions";
  }
  std::vector<std::string> changes;
  if (request.plan.opening != parent.plan.opening)
    changes.push_back(std::format("opening {:.200}", base::Join(request.plan.opening, " ")));
  const std::vector<plan::Edit> edits = plan::EditsBetween(parent.plan, request.plan);
  for (const plan::Edit& edit : std::span(edits).first(std::min(edits.size(), kMostEditsShown)))
    changes.push_back(std::format("{:.100}", edit.Text()));
  if (edits.size() > kMostEditsShown)
    changes.push_back(std::format("and {} more", edits.size() - kMostEditsShown));
  return std::format("{:4} {}: {}{}", evaluator.evaluations(), outcome, base::Join(changes, ", "),
                     evaluation.failed() ? "\n     " + evaluation.failure : "");
}

}  // namespace passgym::search
