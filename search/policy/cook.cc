#include "search/policy/cook.h"

#include <algorithm>
#include <ranges>

#include "models/attempts.h"
#include "search/per_function/credit.h"
#include "search/per_function/ideas.h"
#include "search/per_function/size_options.h"

namespace passgym {
namespace {

using Piece = Blueprint::Piece;

// A name stands in a pipeline once for each pass that is tweaked for it. kLongestPipeline has room
// for about twenty, and Prepare leaves functions out if there are more.
constexpr size_t kMostNameBytes = 6000;

void AddEdits(const Tweak& tweak, const Functions& functions, const Blueprint& blueprint,
              std::vector<Edit>& edits) {
  if (tweak.kind == Tweak::Kind::kAppend) {
    edits.push_back(
        {Edit::Kind::kInsertBefore, blueprint.EndOfLastList().id, functions, tweak.passes});
    return;
  }
  int run = 0;
  for (const size_t place : RunsOf(tweak.anchor, blueprint)) {
    const Piece& piece = blueprint.pieces()[place];
    if (++run != tweak.run && tweak.run != 0) continue;
    if (tweak.kind == Tweak::Kind::kOmit) {
      edits.push_back({Edit::Kind::kOmit, piece.id, functions});
    } else if (piece.level == Blueprint::Level::kFunction) {
      edits.push_back({Edit::Kind::kInsertBefore, piece.id, functions, tweak.passes});
    }
  }
}

// Less a quarter of its functions.
Menu WithoutSmallest(Menu menu, const FunctionList& functions) {
  std::multimap<int64_t, std::string> by_size;
  for (const auto& [name, tweaks] : menu) {
    const auto found = functions.find(name);
    by_size.emplace(found != functions.end() ? found->second.instructions : 0, name);
  }
  for (const auto& [size, name] : by_size | std::views::take(by_size.size() / 4 + 1))
    menu.erase(name);
  return menu;
}

}  // namespace

Blueprint Cook::Prepare(const Recipe& module, const Menu& menu) const {
  std::vector<Action> actions = module.steps;
  actions.insert(actions.begin(), {.passes = std::string(kFastMathAction)});
  Pipeline pipeline;
  for (const Action& action : actions) pipeline.steps.push_back(problem_.StepFor(action));
  std::erase(pipeline.steps, Pipeline().Text());
  Blueprint blueprint(pipeline);

  Change change;
  for (const std::string& option : module.options) {
    const size_t group = SizeOptionGroupOf(option);
    if (group == SizeOptions().size() || SizeOptions()[group].Suits(problem_, graph_.functions()))
      change.options[group].push_back(option);
  }
  std::map<std::vector<Tweak>, Functions> tables;
  for (const auto& [function, tweaks] : menu) tables[tweaks].insert(function);
  for (const auto& [tweaks, functions] : tables) {
    for (const Tweak& tweak : tweaks) {
      if (!IsVetoed(tweak.passes, problem_)) AddEdits(tweak, functions, blueprint, change.edits);
    }
  }
  blueprint.Apply(change);
  if (menu.empty() || blueprint.Spell().Text().size() <= RoomForPasses(problem_)) return blueprint;
  return Prepare(module, WithoutSmallest(menu, graph_.functions()));
}

std::map<std::string, Functions> Cook::Families(const FunctionCosts& left) const {
  std::multimap<double, std::string, std::greater<>> by_size;
  for (const auto& [function, cost] : left) by_size.emplace(cost, function);
  std::map<std::string, Functions> families = graph_.Families(left);
  size_t bytes = 0;
  for (const auto& [cost, function] : by_size) {
    size_t own = 0;
    for (const std::string& member : families.at(function)) own += member.size() + 1;
    if (bytes + own > kMostNameBytes) {
      families.erase(function);
    } else {
      bytes += own;
    }
  }
  return families;
}

std::map<std::string, double> Cook::Gains(const FunctionCosts& before,
                                          const Appraisal& after) const {
  std::vector<Move> moves;
  std::map<std::string, double> gains;
  for (const auto& [function, cost] : before) {
    moves.push_back({.function = function, .reach = {function}});
    gains[function] = after.failed ? kWorstGain : 0;
  }
  if (after.failed) return gains;
  for (const Credit& credit : ShareOut(moves, before, after.functions, graph_)) {
    const std::string& function = credit.moves.front().function;
    if (credit.moves.size() == 1)
      gains[function] = GainOf(before.at(function), before.at(function) - credit.gain);
  }
  return gains;
}

void Serve(const std::vector<Tweak>& tweaks, const Functions& family, Menu& menu) {
  for (const std::string& member : family) menu[member] = tweaks;
}

std::vector<size_t> RunsOf(std::string_view name, const Blueprint& blueprint) {
  std::vector<size_t> places;
  for (size_t place = blueprint.pieces().size(); place-- > 0;) {
    const Piece& piece = blueprint.pieces()[place];
    if (piece.kind == Piece::Kind::kPass && piece.level >= Blueprint::Level::kFunction &&
        piece.Name() == name)
      places.push_back(place);
  }
  return places;
}

}  // namespace passgym
