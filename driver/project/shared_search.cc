#include "driver/project/shared_search.h"

#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "driver/project/appraiser.h"
#include "driver/project/mix_search.h"
#include "search/per_function/ideas.h"

namespace passgym {
namespace {

constexpr double kTimedMargin = 0.01;
constexpr double kExactMargin = 0.0005;

// All members. Each stays with one service, which remembers its work.
class Jury {
 public:
  Jury(std::span<const Member> members, const ProjectOptions& options)
      : options_(options), appraisers_(members.size()) {
    ServiceOptions service = options.tune.job.service;
    service.heartbeat = options.heartbeat;
    std::vector<std::shared_ptr<Service>> services(options.tune.jobs);
    for (auto& each : services) each = std::make_shared<Service>(service);
    ForEach([&](size_t member) {
      appraisers_[member] = std::make_unique<Appraiser>(members[member], options.tune.job,
                                                        services[member % services.size()]);
    });
  }

  void ForEach(const std::function<void(size_t member)>& work) const {
    const auto jobs = static_cast<size_t>(options_.tune.jobs);
    InParallel(jobs, options_.tune.jobs, options_.heartbeat,
               [&](size_t job, const Heartbeat& beat) {
                 for (size_t member = job; member < appraisers_.size(); member += jobs) {
                   beat();
                   work(member);
                 }
               });
  }

  Choice ChoiceFor(size_t member, const Pantry& pantry, const Mix& mix) const {
    const auto expand = [&](const std::string& word) { return (*this)[member].Expand(word); };
    return pantry.Spell(mix, expand);
  }

  double Ratio(const Pantry& pantry, const Mix& mix) {
    if (const auto known = ratios_.find(mix); known != ratios_.end()) return known->second;
    std::vector<double> ratios(appraisers_.size());
    ForEach([&](size_t member) {
      ratios[member] = (*this)[member].Ratio(ChoiceFor(member, pantry, mix));
    });
    return ratios_[mix] = GeometricMean(ratios);
  }

  // The mix without what is made for one program. Empty unless that too serves the members.
  std::optional<Choice> ChoiceForOthers(const Pantry& pantry, Mix mix) {
    std::erase_if(mix, [&](const auto& entry) {
      const std::string& word = pantry.ingredients()[entry.second].word;
      return DependsOnProgram(word) && word != kFastMathAction;
    });
    if (!mix.empty() && Ratio(pantry, mix) >= 1) return std::nullopt;
    return ChoiceFor(0, pantry, mix);
  }

  // Whether it goes against the flags of any member.
  bool Vetoes(const Ingredient& ingredient) const {
    constexpr std::string_view kOpening = "function(";
    const std::string_view word = ingredient.word;
    return word.starts_with(kOpening) && std::ranges::any_of(appraisers_, [&](const auto& each) {
             return IsVetoed(word.substr(kOpening.size(), word.size() - kOpening.size() - 1),
                             each->problem());
           });
  }

  Appraiser& operator[](size_t member) const { return *appraisers_[member]; }

 private:
  const ProjectOptions& options_;
  std::vector<std::unique_ptr<Appraiser>> appraisers_;
  std::map<Mix, double> ratios_ = {{Mix(), 1.0}};
};

}  // namespace

SharedResult FindShared(std::span<const Member> members, std::span<const OwnBest> own,
                        const ProjectOptions& options) {
  Jury jury(members, options);
  Pantry pantry(options);
  pantry.Remove([&](const Ingredient& ingredient) { return jury.Vetoes(ingredient); });
  std::vector<Mix> seeds;
  for (const OwnBest& each : own) seeds.push_back(pantry.Read(each.actions));
  std::ranges::copy(pantry.Recipes(), std::back_inserter(seeds));

  const MixSearch search{
      .compare =
          [&](const Mix& challenger, const Mix& holder) {
            return jury.Ratio(pantry, challenger) / jury.Ratio(pantry, holder);
          },
      .budget = options.tune.budget.value_or(TuneOptions::kDefaultBudget),
      .margin = options.objective().IsTimed() ? kTimedMargin : kExactMargin,
      .on_progress = [&](double done) { options.on_progress(done, "one setting for all"); }};
  Mix best = search.Improve(pantry, {}, seeds);
  const std::vector<Effect> effects = search.Prune(pantry, best);

  const Choice named = pantry.Spell(best);
  SharedResult result{.setting = {named.passes, named.flags, effects},
                      .for_others = jury.ChoiceForOthers(pantry, best),
                      .choices = std::vector<Choice>(members.size()),
                      .figures = std::vector<std::vector<Figure>>(members.size())};
  jury.ForEach([&](size_t member) {
    result.choices[member] = jury[member].SpelledOut(jury.ChoiceFor(member, pantry, best));
    try {
      result.figures[member] = jury[member].Settle(result.choices[member]);
    } catch (const CompilerFailure&) {
      // Clang's own object is compared with more care than the search's was.
      result.figures[member] = jury[member].Settle(result.choices[member] = {});
    }
  });
  if (!named.IsBaseline() && std::ranges::any_of(result.choices, &Choice::IsBaseline))
    result.for_others.reset();
  return result;
}

bool KeepStoredSetting(std::span<const OwnBest> own, SharedResult& result,
                       const Objective& objective) {
  std::vector<double> ratios;
  for (size_t i = 0; i < own.size(); ++i) {
    if (own.size() < 2 || !own[i].stored || !own[i].stored->IsSameAs(*own[0].stored)) return false;
    ratios.push_back(RatioOf(own[i].stored_figures, objective) /
                     RatioOf(result.figures[i], objective));
  }
  if (GeometricMean(ratios) >= 1) return false;
  result = {.setting = {own[0].stored->passes, own[0].stored->flags}, .is_stored = true};
  for (const OwnBest& each : own) {
    result.choices.push_back(*each.stored);
    result.figures.push_back(each.stored_figures);
  }
  return true;
}

}  // namespace passgym
