#include "search/local_search.h"

#include <algorithm>
#include <array>

#include "search/hyperparameters.h"

namespace passgym::search {

plan::Plan UsualPlan(const env::Space& space) {
  plan::Plan plan{space.openings.front()};
  if (space.has_fast_math) plan.AddFastMath();
  for (const plan::Choice& choice : UsualChoices(space.goal)) {
    if (space.has_table && space.Find(choice.name) != nullptr) plan.Add({}, choice);
  }
  return plan;
}

plan::Plan UsualPlanWithMarks(Evaluator& evaluator) {
  plan::Plan plan = UsualPlan(evaluator.space());
  if (!evaluator.space().has_code_for_speed) return plan;
  // Marks ahead of the inliner save the most, but the judge may refuse what it then does.
  for (const plan::Choices& marks :
       {plan::Choices{{"minsize", plan::kStartSlot}}, plan::Choices{{"level=Os"}, {"minsize"}},
        plan::Choices{{"minsize"}}}) {
    plan::Plan marked = plan;
    for (const plan::Choice& choice : marks) marked.Add({}, choice);
    if (!evaluator.Evaluate(Request{marked}).failed()) return marked;
  }
  return plan;
}

Neighbourhood::Neighbourhood(Evaluator& evaluator, base::Rng& rng)
    : evaluator_(evaluator),
      rng_(rng),
      space_(evaluator.space()),
      function_moves_(space_, rng),
      module_moves_(space_, rng),
      best_{plan::Plan::Baseline()} {}

Evaluation Neighbourhood::Start() {
  if (KeepsModule()) return Sweep(Evaluate(*evaluator_.options().kept_module, nullptr));
  const plan::Plan usual = UsualThatPays();
  std::vector<plan::Plan> plans;
  plans.reserve(space_.openings.size() + 2);
  for (const std::vector<std::string>& opening : space_.openings)
    plans.push_back({opening, usual.choices});
  if (const plan::Plan& seed = evaluator_.best(); seed != plan::Plan::Baseline()) {
    plans.push_back(space_.goal == plan::Goal::kSpeed ? seed.WithStepsInSlots()
                                                      : seed.WithFunctionsApart());
    // A policy may lead by its functions' choices, though its module's are for another target.
    plan::Plan joined = plans.back();
    std::erase_if(joined.choices, [](const auto& entry) { return entry.first == plan::Site(); });
    for (const plan::Choice& choice : usual.module()) joined.Add({}, choice);
    if (space_.goal == plan::Goal::kSize) plans.push_back(std::move(joined));
  }
  Offer(plans, nullptr);
  const Evaluation opened = Best();
  plans.clear();
  for (const plan::Choices& choices : PlainStarts(space_.goal)) {
    const auto is_on_offer = [&](const plan::Choice& choice) {
      return space_.Find(choice.name) != nullptr;
    };
    if (!choices.empty() && std::ranges::all_of(choices, is_on_offer))
      plans.push_back({space_.openings.front(), {{{}, choices}}});
  }
  Offer(plans, nullptr);
  // A plain plan often leads only until the sweeps have suited the usual one to each function.
  const Evaluation swept = Sweep(opened);
  if (std::ranges::count(plans, best_.plan) == 0) return OrBest(swept);
  plan::Plan with_usual = best_.plan;
  for (const plan::Choice& choice : usual.module()) with_usual.Add({}, choice);
  const Evaluation plain = Sweep(Best());
  Sweep(Evaluate(with_usual, &plain));
  return Best();
}

plan::Plan Neighbourhood::UsualThatPays() {
  plan::Plan usual = UsualPlanWithMarks(evaluator_);
  for (const plan::Choice& choice : DoubtfulChoices(space_.goal)) {
    plan::Plan without = usual;
    without.Remove({}, choice);
    if (without == usual) continue;
    const std::vector<Evaluation> both =
        evaluator_.Evaluate(std::array{Request{usual}, Request{without}});
    for (const Evaluation& evaluation : both) Note(evaluation);
    if (both.back().cost < both.front().cost) usual = without;
  }
  return usual;
}

Evaluation Neighbourhood::Sweep(const Evaluation& base) {
  if (base.functions.empty()) return base;
  function_moves_.SetBase(base);
  std::vector<Variant> sweeps;
  for (const plan::Choices& choices : FirstSweeps(space_.goal)) {
    if (space_.has_table && std::ssize(sweeps) < RoomFor(static_cast<int>(sweeps.size()) + 1))
      sweeps.push_back(function_moves_.Everywhere(choices));
  }
  round_ = 0;
  return Adopt(base, Winners(Try(base, sweeps)));
}

bool Neighbourhood::Exhausted() const { return evaluator_.Exhausted() || RoomFor(1) == 0; }

int Neighbourhood::RoomFor(int variants) const {
  const auto for_closing = KeepsModule() ? 0
                                         : static_cast<int>(std::ranges::count_if(
                                               space_.offers, &env::Space::Offer::TiesFunctions));
  return std::max(0, std::min(std::max(variants, 1), evaluator_.Remaining() - for_closing - 1));
}

bool Neighbourhood::IsModulesTurn(const Evaluation& base) const {
  if (KeepsModule()) return false;
  return base.functions.empty() || function_moves_.weighted_choices().empty() || round_ == 1 ||
         round_ == 3 || (round_ + 1) % std::max(WholeHyperparameter("round.module_every"), 1) == 0;
}

std::vector<Variant> Neighbourhood::Draw(const Evaluation& base, int most) {
  std::vector<Variant> variants(RoomFor(most));
  if (IsModulesTurn(base)) {
    for (Variant& variant : variants) variant = {module_moves_.Draw(base.plan)};
    return variants;
  }
  function_moves_.SetBase(base);
  const double slow =
      static_cast<double>(variants.size()) * (1 - Hyperparameter("round.last_slot_share"));
  for (double i = 0; Variant& variant : variants) {
    // The slow ones go first, so that workers finish together.
    const bool keeps_to_last_slot = i++ + rng_.Uniform() > slow;
    variant = Retries(keeps_to_last_slot);
    function_moves_.Fill(variant, keeps_to_last_slot);
  }
  return variants;
}

Variant Neighbourhood::Retries(bool keeps_to_last_slot) {
  Variant moves;
  env::Functions taken;
  retries_.remove_if([&](const Move& move) {
    if ((move.purpose == Move::Purpose::kLastSlot) != keeps_to_last_slot ||
        env::Overlap(move.reach, taken))
      return false;
    taken.insert(move.reach.begin(), move.reach.end());
    moves.push_back(move);
    return true;
  });
  return moves;
}

std::vector<Credit> Neighbourhood::Try(const Evaluation& base,
                                       const std::vector<Variant>& variants) {
  std::vector<Request> requests;
  std::vector<const Variant*> tried;
  for (const Variant& moves : variants) {
    if (moves.empty()) continue;
    const bool is_modules = moves.front().reach.empty();
    requests.push_back({With(base.plan, moves), is_modules, !is_modules, &base});
    tried.push_back(&moves);
  }
  ++round_;
  std::vector<Credit> credits;
  for (size_t i = 0; const Evaluation& evaluation : evaluator_.Evaluate(requests)) {
    const Variant& moves = *tried[i++];
    Note(evaluation);
    if (evaluation.failed() || base.failed()) {
      if (moves.front().reach.empty())
        credits.push_back({moves, {}, evaluation.failed() ? -kRejected : kRejected});
      continue;
    }
    std::ranges::move(AssignCredit(moves, base, evaluation, space_.graph),
                      std::back_inserter(credits));
  }
  return credits;
}

std::vector<Credit> Neighbourhood::Winners(std::vector<Credit> credits) {
  std::erase_if(credits, [](const Credit& credit) {
    const bool trims =
        credit.moves.size() == 1 && credit.moves.front().purpose == Move::Purpose::kTrimming;
    return credit.gain < 0 || (credit.gain == 0 && !trims);
  });
  std::ranges::stable_sort(credits, std::greater(), [](const Credit& credit) {
    return std::pair(credit.gain, credit.gain > 0 ? 0 : credit.moves.front().edits.size());
  });
  env::Functions taken;
  std::erase_if(credits, [&](const Credit& credit) {
    if (!env::Overlap(credit.reach, taken))
      return taken.insert(credit.reach.begin(), credit.reach.end()), false;
    if (credit.gain > 0 && credit.moves.size() == 1) retries_.push_back(credit.moves.front());
    return true;
  });
  return credits;
}

Evaluation Neighbourhood::Adopt(const Evaluation& base, const std::vector<Credit>& credits) {
  std::multimap<double, const Credit*> by_gain;  // The best has the last word.
  for (const Credit& credit : credits) by_gain.emplace(credit.gain, &credit);
  plan::Plan plan = base.plan;
  const Credit* of_module = nullptr;
  for (const auto& [gain, credit] : by_gain) {
    plan = With(std::move(plan), credit->moves);
    if (credit->reach.empty()) of_module = credit;
  }
  Evaluation together = Evaluate(plan, &base);
  if (of_module != nullptr && base.cost - of_module->gain < together.cost)
    return Evaluate(With(base.plan, of_module->moves), &base);
  if (!together.failed()) return together;
  // The judge sees only whole plans, so one move may have spoiled all.
  if (credits.size() < 2 || Exhausted()) return base;
  const auto middle = credits.begin() + std::ssize(credits) / 2;
  const Evaluation with_half = Adopt(base, {credits.begin(), middle});
  return Exhausted() ? with_half : Adopt(with_half, {middle, credits.end()});
}

Evaluation Neighbourhood::Improve(const Evaluation& base, int most_variants) {
  return Adopt(base, Winners(Try(base, Draw(base, most_variants))));
}

Evaluation Neighbourhood::Evaluate(const plan::Plan& plan, const Evaluation* parent) {
  const Evaluation evaluation =
      evaluator_.Evaluate(Request{plan, true, !space_.graph.functions().empty(), parent});
  Note(evaluation);
  return evaluation;
}

void Neighbourhood::Offer(const std::vector<plan::Plan>& plans, const Evaluation* parent) {
  std::vector<Request> requests;
  requests.reserve(plans.size());
  for (const plan::Plan& plan : plans) requests.push_back({.plan = plan, .parent = parent});
  for (const Evaluation& evaluation : evaluator_.Evaluate(requests)) Note(evaluation);
}

void Neighbourhood::Note(const Evaluation& evaluation) {
  if (evaluation.cost != kRejected && std::pair(evaluation.cost, evaluation.plan.Size()) <=
                                          std::pair(best_.cost, best_.plan.Size()))
    best_ = evaluation;
}

Evaluation Neighbourhood::Best() {
  return best_.functions.empty() ? Evaluate(best_.plan, nullptr) : best_;
}

Evaluation Neighbourhood::OrBest(Evaluation evaluation) {
  const double drift = evaluation.functions.empty() ? 0 : Hyperparameter("round.drift");
  return evaluation.cost <= best_.cost * (1 + drift) ? std::move(evaluation) : Best();
}

void Neighbourhood::Close() {
  std::map<const plan::Decision*, plan::Choices> closing;
  for (const env::Space::Offer& offer : space_.offers) {
    if (offer.TiesFunctions()) closing[offer.choice.decision()].push_back(offer.choice);
  }
  for (const auto& [decision, choices] : closing) {
    const Evaluation base = best_;
    std::vector<plan::Plan> plans(choices.size(), base.plan);
    for (size_t i = 0; i < plans.size(); ++i) plans[i].Add({}, choices[i]);
    Offer(plans, &base);
  }
  // A search that ends on time may have more left than it expected.
  while (!evaluator_.Exhausted()) {
    const Evaluation base = best_;
    Offer({With(base.plan, {module_moves_.Draw(base.plan)})}, &base);
  }
}

void LocalSearch::Search(Evaluator& evaluator, base::Rng& rng) {
  // Pruning takes a try for each choice, and a plan for many functions has too many.
  if (!evaluator.space().graph.functions().empty()) evaluator.HoldBack(0);
  Neighbourhood neighbourhood(evaluator, rng);
  Evaluation start = neighbourhood.Start();
  if (neighbourhood.KeepsModule() && start.functions.empty()) return;
  Explore(neighbourhood, std::move(start));
  if (!neighbourhood.KeepsModule()) neighbourhood.Close();
}

}  // namespace passgym::search
