#include "search/parts.h"

#include <bit>
#include <format>
#include <numeric>

#include "base/parallel.h"
#include "env/slice_pricer.h"
#include "plan/plan_json.h"
#include "search/hyperparameters.h"
#include "search/local_search.h"
#include "service/client/lto.h"

namespace passgym::search {
namespace {

// The first part has this many shares of the budget, and each other has one.
constexpr int kSharesOfFirstPart = 2;
// A part is made of several runs of functions, so that the first is a fair sample.
constexpr int kRunsInPart = 4;
// These are kept back for the whole program.
constexpr int kWholeCandidates = 4;
constexpr double kTimeForParts = 0.75;

// The candidates that it takes to find one part at fault.
int ForBisection(int parts) { return 2 * std::bit_width(parts - 1U); }

service::FunctionList LeftBy(const plan::Plan& plan, env::Problem& problem) {
  return problem.After(problem.Lower(plan.WithFunctionsApart()).pipeline).Functions();
}

service::FunctionCosts InstructionsOf(const service::FunctionList& functions) {
  service::FunctionCosts instructions;
  for (const auto& [name, facts] : functions)
    instructions[name] = static_cast<double>(facts.instructions);
  return instructions;
}

double SumOf(const service::FunctionCosts& costs) {
  double sum = 0;
  for (const auto& [name, cost] : costs) sum += cost;
  return sum;
}

// Depth first, so that callers and callees tend to come together.
std::vector<std::string> InOrderOfCalls(const service::FunctionList& functions) {
  std::vector<std::string> order;
  env::Functions seen;
  for (const auto& [root, facts] : functions) {
    for (std::vector open = {root}; !open.empty();) {
      const std::string function = std::move(open.back());
      open.pop_back();
      if (!functions.contains(function) || !seen.insert(function).second) continue;
      order.push_back(function);
      for (const auto& [callee, count] : functions.at(function).calls) open.push_back(callee);
    }
  }
  return order;
}

// Each function of the source is in at most one part, with those that it has gone into.
std::vector<env::Functions> Deal(const service::FunctionList& left, const env::CallGraph& graph,
                                 int count) {
  const service::FunctionCosts instructions = InstructionsOf(left);
  const double run = SumOf(instructions) / (count * kRunsInPart);
  std::vector<env::Functions> parts(count);
  std::vector<double> sizes(count);
  env::Functions dealt;
  size_t part = 0;
  double in_run = 0;
  for (const std::string& function : InOrderOfCalls(left)) {
    for (const std::string& member : graph.GoneInto(function, instructions)) {
      if (dealt.insert(member).second) parts[part].insert(member);
    }
    sizes[part] += instructions.at(function);
    in_run += instructions.at(function);
    if (in_run < run) continue;
    part = std::ranges::min_element(sizes) - sizes.begin();
    in_run = 0;
  }
  return parts;
}

plan::Plan Only(plan::Plan plan, const env::Functions& functions) {
  std::erase_if(plan.choices, [&](const auto& entry) {
    return entry.first != plan::Site() && !functions.contains(entry.first.function);
  });
  return plan;
}

// `plan`, with the choices that `found` has for these functions.
plan::Plan Joined(plan::Plan plan, const plan::Plan& found, const env::Functions& functions) {
  std::erase_if(plan.choices,
                [&](const auto& entry) { return functions.contains(entry.first.function); });
  for (const auto& [site, choices] : found.choices) {
    if (functions.contains(site.function)) plan.choices[site] = choices;
  }
  return plan;
}

class PartSearch {
 public:
  PartSearch(int count, const TuneOptions& options, ProgramEvaluator& evaluator, Journal* journal)
      : options_(options),
        evaluator_(evaluator),
        problem_(evaluator.problem()),
        journal_(journal),
        loader_(problem_.service(), problem_.objective().goal),
        slicer_(problem_, evaluator.space().graph, LeftBy(plan::Plan::Baseline(), problem_)),
        parts_(Deal(slicer_.left(), evaluator.space().graph, count)),
        found_(count) {}

  void Run(std::optional<plan::Plan>& unpriced) {
    const bool has_start = options_.start && evaluator_.best() != plan::Plan::Baseline();
    const size_t first = !has_start && ChooseForModule() ? 1 : 0;
    const plan::Plan base = evaluator_.best();
    slicer_.SetLeft(LeftBy(base, problem_));

    const size_t count = parts_.size() - first;
    std::vector<TuneOptions> searches;
    for (size_t i = first; i < parts_.size(); ++i)
      searches.push_back(OptionsFor(i, base.WithFunctionsApart(), ShareAmong(count)));
    const int threads = std::min(options_.part_threads.value_or(options_.jobs), int(count));
    for (TuneOptions& search : searches) search.time = TimeFor(1.0 * threads / double(count));
    std::atomic<int> spent = 0;
    const auto beat = [&] {
      evaluator_.Charge(spent.exchange(0));
      problem_.service()->options().heartbeat();
    };
    try {
      base::InParallel(count, threads, beat, [&](size_t i, const base::Heartbeat& heartbeat) {
        spent += Search(first + i, std::move(searches[i]), heartbeat);
      });
      beat();
      Join(base, first, parts_.size());
    } catch (...) {
      unpriced = WithParts(base, first, parts_.size());
      throw;
    }
    TryChoicesForLink();
  }

 private:
  int ShareAmong(size_t shares) const {
    const int kept_back = kWholeCandidates + ForBisection(static_cast<int>(parts_.size()));
    return std::max(evaluator_.Remaining() - kept_back, 0) / static_cast<int>(shares);
  }

  // False if the first part's plan does not stand.
  bool ChooseForModule() {
    TuneOptions search = OptionsFor(
        0, std::nullopt, kSharesOfFirstPart * ShareAmong(parts_.size() + kSharesOfFirstPart - 1));
    search.policy = options_.policy;
    search.jobs = options_.jobs;
    search.time = TimeFor(1.0 * kSharesOfFirstPart / double(parts_.size() + 1));
    evaluator_.Charge(Search(0, std::move(search), problem_.service()->options().heartbeat));
    const Evaluation chosen =
        evaluator_.Evaluate(Request{Only(found_[0].value_or(plan::Plan::Baseline()), parts_[0])});
    if (chosen.cost > evaluator_.best_cost() || evaluator_.space().has_code_for_speed)
      evaluator_.Evaluate(Request{UsualPlanWithMarks(evaluator_)});
    if (chosen.cost <= evaluator_.best_cost()) return true;
    found_[0].reset();
    return false;
  }

  std::optional<base::Seconds> TimeFor(double share) const {
    if (!options_.time) return std::nullopt;
    return *options_.time * share * std::max(kTimeForParts - evaluator_.FractionDone(), 0.01);
  }

  TuneOptions OptionsFor(size_t part, const std::optional<plan::Plan>& base, int budget) {
    const env::Functions kept = slicer_.Kept(parts_[part], base.value_or(plan::Plan::Baseline()));
    TuneOptions search{.job = {.objective = options_.job.objective,
                               .service = options_.job.service,
                               .liberties = options_.job.liberties},
                       .strategy = options_.strategy,
                       .budget = budget,
                       .seed = options_.seed + part,
                       .actions = options_.actions,
                       .is_part = true};
    if (base) search.start = Only(*base, kept);
    if (!kept.empty()) search.job.stored_unit = StoredSlice(kept);
    search.job.service.cache_mb /= kSharesOfCache;
    return search;
  }

  // Empty if LLVM fails on it.
  std::string StoredSlice(const env::Functions& kept) try {
    service::Unit unit = *slicer_.Slice(kept, loader_);
    unit.program = {.name = unit.program.Label(),
                    .language = service::Language::kBitcode,
                    .flags = service::WithoutLtoFlags(unit.program.flags)};
    unit.baseline = problem_.Define(plan::kBaselineAction);
    unit.baseline_passes = problem_.Define(plan::kPrintedBaseline);
    unit.link.reset();
    return unit.Serialize();
  } catch (const service::CompilerFailure&) {
    return "";
  }

  // Returns the candidates that it took.
  int Search(size_t part, TuneOptions search, const base::Heartbeat& heartbeat) {
    if (search.job.stored_unit.empty()) return 0;
    const base::Digest question =
        base::Digest::Of(plan::ToJson(search.start.value_or(plan::Plan::Baseline())).dump())
            .Then(std::format("part {} of {}", part, parts_.size()));
    std::optional<nlohmann::json> answer =
        journal_ != nullptr ? journal_->Recall(question) : std::nullopt;
    if (!answer) {
      search.job.service.heartbeat = heartbeat;
      try {
        const Report report = options_.tune_part ? options_.tune_part(search) : Tune(search);
        answer = {{"plan", report.plan}, {"candidates", report.evaluations}};
      } catch (const service::CompilerFailure&) {
        return 0;  // LLVM fails on the slice, so its functions keep the module's choices.
      }
      if (journal_ != nullptr) journal_->Add(question, *answer);
    }
    found_[part] = answer->at("plan").get<plan::Plan>();
    return answer->at("candidates");
  }

  plan::Plan WithParts(plan::Plan plan, size_t first, size_t end) const {
    for (size_t i = first; i < end; ++i) {
      if (found_[i]) plan = Joined(std::move(plan), *found_[i], parts_[i]);
    }
    return plan;
  }

  // The judge sees more in the whole, so one part may spoil all. Returns the plan that stands.
  plan::Plan Join(const plan::Plan& base, size_t first, size_t end) {
    plan::Plan plan = WithParts(base, first, end);
    if (!evaluator_.Evaluate(Request{plan}).failed()) return plan;
    if (end - first < 2 || evaluator_.Exhausted()) return base;
    const size_t middle = std::midpoint(first, end);
    return Join(Join(base, first, middle), middle, end);
  }

  // A slice is not linked, so it cannot show what these are worth.
  void TryChoicesForLink() {
    for (const env::Space::Offer& offer : evaluator_.space().offers) {
      if (!offer.TiesFunctions() || !offer.choice.decision()->needs_link) continue;
      plan::Plan plan = evaluator_.best();
      plan.Add({}, offer.choice);
      evaluator_.Evaluate(Request{plan});
    }
  }

  static constexpr int kSharesOfCache = 8;

  const TuneOptions& options_;
  ProgramEvaluator& evaluator_;
  env::Problem& problem_;
  Journal* journal_;
  service::Loader loader_;
  env::SlicePricer slicer_;
  std::vector<env::Functions> parts_;
  std::vector<std::optional<plan::Plan>> found_;
};

}  // namespace

int CountParts(const ProgramEvaluator& evaluator, int budget) {
  const env::Space& space = evaluator.space();
  const double least = Hyperparameter("parts.from_instructions");
  if (!space.has_table || SumOf(InstructionsOf(space.graph.functions())) < least) return 1;
  const double left = SumOf(InstructionsOf(LeftBy(plan::Plan::Baseline(), evaluator.problem())));
  if (left < least) return 1;
  const double by_budget =
      ((budget - kWholeCandidates) / Hyperparameter("parts.least_candidates")) -
      (kSharesOfFirstPart - 1);
  return static_cast<int>(std::max(std::min({left / Hyperparameter("parts.least_instructions"),
                                             by_budget, Hyperparameter("parts.most")}),
                                   1.0));
}

void SearchInParts(int parts, const TuneOptions& options, ProgramEvaluator& evaluator,
                   Journal* journal, std::optional<plan::Plan>& unpriced) {
  PartSearch(parts, options, evaluator, journal).Run(unpriced);
}

}  // namespace passgym::search
