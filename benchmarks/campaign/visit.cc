#include "benchmarks/campaign/visit.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "base/text.h"
#include "benchmarks/campaign/workbench.h"

namespace passgym::campaign {
namespace {

constexpr size_t kObjectsInAVisit = 48;
static_assert(kObjectsInAVisit < kMaxBatch);
constexpr int64_t kInstructionsInAVisit = 100'000;  // Summed over its trials.
constexpr int64_t kFewestTrials = 24;
constexpr int64_t kMostTrials = 160;
constexpr int kMissesInARow = 30;  // Then the program has little more to give.
constexpr size_t kLargestGroup = 8;
constexpr double kShareAlone = 0.3;
constexpr double kShareAtModule = 0.75;  // Where a choice is likeliest to act.
constexpr double kShareOfOneRun = 0.25;  // Of omissions.

int64_t ObjectKey(const Record& record, const std::string& object) {
  return static_cast<int64_t>(base::Digest::Of(record.assignment.program).Then(object).low);
}

class Visitor {
 public:
  Visitor(Workbench& bench, Schedule& schedule, Record& record)
      : bench_(bench),
        schedule_(schedule),
        record_(record),
        rng_(schedule.RngFor(record.assignment.number)) {}

  void TryDecisions() {
    schedule_.Claim(KeyOf(bench_.reference()));

    const int64_t trials =
        std::clamp(kInstructionsInAVisit / std::max<int64_t>(bench_.instructions(), 1),
                   kFewestTrials, kMostTrials);
    int misses = 0;
    for (int64_t i = 0; i < trials && objects_.size() < kObjectsInAVisit && misses < kMissesInARow;
         ++i) {
      std::optional<ForcedChoice> choice =
          schedule_.NextChoice(record_.assignment, record_.trials, rng_);
      if (!choice) return;
      if (!DrawSite(*choice)) continue;
      const std::optional<KnownGroup> known = GroupFor(*choice);
      if (!known) continue;
      Trial trial = Try(known->group.With(*choice), &*known, FamilyOf(choice->place));
      trial.decision = choice->decision;
      trial.choice = choice->alternative->name;
      trial.place = choice->place;
      misses = trial.Counts() ? 0 : misses + 1;
      schedule_.Learn(record_.assignment, trial);
      record_.trials.push_back(std::move(trial));
    }
  }

  void RunObjects() {
    const std::vector<std::string> symptoms = bench_.Symptoms(objects_);
    for (size_t i = 0; i < objects_.size(); ++i) symptoms_[KeyOf(objects_[i])] = symptoms[i];
    for (size_t i = 0; i < objects_.size(); ++i) {
      if (symptoms[i].empty()) continue;
      std::ranges::find(record_.trials, KeyOf(objects_[i]), &Trial::object)->result =
          Result::kWrong;
      Report(Reduce(groups_to_run_[i]));
    }
  }

 private:
  // A group whose object is known, so that one more compile shows what a further decision does.
  struct KnownGroup {
    Group group;
    base::Digest code;
    int64_t object;
  };

  int64_t KeyOf(const std::string& object) const { return ObjectKey(record_, object); }

  bool IsRepeatedAim(const plan::Decision* decision) const {
    return decision == record_.assignment.aim && record_.assignment.place_of_aim;
  }

  // False if the program has no site for the choice.
  bool DrawSite(ForcedChoice& choice) {
    using enum plan::Site::Kind;
    const plan::Decision& decision = *choice.decision;
    if (decision.form != plan::Form::kOmission || rng_.Chance(kShareOfOneRun))
      choice.spot = rng_.Next();
    std::vector<const std::vector<plan::Site>*> kinds;
    for (const auto& [kind, sites] : bench_.sites()) {
      if (kind != kModule && decision.Fits(kind) && MayNarrow(choice)) kinds.push_back(&sites);
    }
    if (kinds.empty() || (decision.Fits(kModule) && rng_.Chance(kShareAtModule)))
      return decision.Fits(kModule);
    choice.site = rng_.Pick(*rng_.Pick(kinds));
    // At a function, a decision for calls holds for those to it.
    if (decision.Fits(kCall) && choice.site.kind() == kFunction && bench_.sites().contains(kCall))
      choice.site = {rng_.Pick(bench_.sites().at(kCall)).callee};
    return true;
  }

  std::optional<KnownGroup> GroupFor(const ForcedChoice& choice) {
    const Place family = FamilyOf(choice.place);
    if (groups_.try_emplace(family).second) {
      record_.trials.push_back(Try(Group::StartFor(family), nullptr, family));
    }
    const std::vector<KnownGroup>& groups = groups_[family];
    std::vector<size_t> open;
    for (size_t i = 0; i < groups.size(); ++i) {
      if (!groups[i].group.Excludes(choice) &&
          !tried_.contains({choice.alternative, choice.site, choice.place, i})) {
        open.push_back(i);
      }
    }
    if (open.empty()) return std::nullopt;
    // Earlier visits are the less likely to have had the later groups.
    const size_t drawn = rng_.Pick(open);
    size_t index =
        open.front() == 0 && rng_.Chance(kShareAlone) ? 0 : std::max(drawn, rng_.Pick(open));
    if (IsRepeatedAim(choice.decision)) index = open.back();
    tried_.insert({choice.alternative, choice.site, choice.place, index});
    return groups[index];
  }

  // A new object is right until it has been run.
  Trial Try(const Group& group, const KnownGroup* without, Place family) {
    Trial trial{.members = group.choices.size(), .result = Result::kFailed};
    try {
      service::Session session = bench_.After(bench_.PipelineOf(group));
      // Pass options are part of a state's key, although they may have left the IR as it was.
      base::Digest code = session.state().content;
      for (const std::string& option : session.options()) code = code.Then(option);
      trial.result = Result::kUnchanged;
      if (without != nullptr && code == without->code) return trial;
      const auto known = codes_.find(code.Hex());
      if (known != codes_.end() && without != nullptr) {
        if (known->second != without->object) trial.result = Result::kRepeated;
        return trial;
      }
      trial.result = Result::kFailed;
      std::string object = session.Object();
      const int64_t key = codes_[code.Hex()] = KeyOf(object);
      trial.result = Result::kUnchanged;
      if (without != nullptr && key == without->object) return trial;
      trial.result = Result::kRefused;
      bench_.Judge(session);
      // Some options need a service process of their own.
      if (group.choices.size() < kLargestGroup && plan::LastingOptions(session.options()).empty() &&
          (without == nullptr ||
           std::ranges::none_of(group.choices, [&](const ForcedChoice& choice) {
             return IsRepeatedAim(choice.decision);
           }))) {
        groups_[family].push_back({group, code, key});
      }
      trial.result = Result::kRepeated;
      if (!schedule_.Claim(key)) return trial;
      trial.result = Result::kRight;
      trial.object = key;
      objects_.push_back(std::move(object));
      groups_to_run_.push_back(group);
    } catch (const service::CompilerFailure& error) {
      const service::Failure& failure = error.failure();
      trial.message = std::format("{}: {}", failure.KindName(), base::FirstError(failure.message));
      if (trial.result == Result::kFailed && failure.kind != service::Failure::Kind::kGrowthLimit) {
        record_.findings.push_back({false, group.Describe(), trial.message, failure.reproducer});
      }
    }
    return trial;
  }

  // Empty unless a user could get this program, and it is wrong.
  std::string SymptomOf(const Group& group) try {
    service::Session session = bench_.After(bench_.PipelineOf(group));
    const std::string object = session.Object();
    bench_.Judge(session);
    const auto [known, is_new] = symptoms_.try_emplace(KeyOf(object));
    if (is_new) known->second = bench_.Symptoms({&object, 1}).front();
    return known->second;
  } catch (const service::CompilerFailure&) {
    return "";
  }

  Group Reduce(Group group) {
    // Most wrong programs of a visit descend from an earlier one.
    for (const Group& cause : causes_) {
      const auto is_member = [&](const ForcedChoice& choice) {
        return std::ranges::count(group.choices, choice) > 0;
      };
      if (cause.is_episode == group.is_episode && std::ranges::all_of(cause.choices, is_member)) {
        return cause;
      }
    }
    for (size_t i = 0; i < group.choices.size();) {
      if (SymptomOf(group.Without(i)).empty()) {
        ++i;
      } else {
        group = group.Without(std::exchange(i, 0));
      }
    }
    return causes_.emplace_back(std::move(group));
  }

  void Report(const Group& group) {
    const std::string cause = group.Describe();
    const auto is_it = [&](const Finding& known) { return known.is_wrong && known.cause == cause; };
    if (std::ranges::any_of(record_.findings, is_it)) return;
    service::Session session = bench_.After(bench_.PipelineOf(group));
    record_.findings.push_back({true, cause, SymptomOf(group), bench_.Replay(session)});
  }

  Workbench& bench_;
  Schedule& schedule_;
  Record& record_;
  base::Rng rng_;
  std::map<Place, std::vector<KnownGroup>> groups_;  // By family. Each starts with its smallest.
  // A choice, and the index of the group that it was added to.
  std::set<std::tuple<const plan::Alternative*, plan::Site, Place, size_t>> tried_;
  std::map<std::string, int64_t> codes_;  // Their objects.
  std::vector<std::string> objects_;      // To be run.
  std::vector<Group> groups_to_run_;      // Theirs.
  std::map<int64_t, std::string> symptoms_;
  std::vector<Group> causes_;
};

// A build that fails is wrong too, since nothing stands behind these flags to fall back to clang.
void TryPredictor(const std::string& predictor, const Workbench& bench, Schedule& schedule,
                  Record& record) {
  Trial& trial =
      record.trials.emplace_back(Trial{.decision = &plan::Decisions().front(), .members = 1});
  std::string symptom;
  try {
    const std::string object = bench.Predicted(predictor);
    if (object == bench.reference()) return;
    trial.result = Result::kRepeated;
    if (!schedule.Claim(ObjectKey(record, object))) return;
    trial.object = ObjectKey(record, object);
    symptom = bench.Symptoms({&object, 1}).front();
  } catch (const base::InputError& error) {
    symptom = base::FirstError(error.what());
  }
  trial.result = symptom.empty() ? Result::kRight : Result::kWrong;
  if (!symptom.empty()) {
    record.findings.push_back({true, "--predict " + predictor, symptom,
                               "# Build wrong.o with the flags of `passgym flags`, and then:\n" +
                                   bench.RunCommand("wrong.o")});
  }
}

}  // namespace

Record Visit(const Assignment& assignment, const Subject& subject, bool has_guards,
             const std::string& predictor, const std::shared_ptr<service::Service>& service,
             Schedule& schedule) {
  Record record{.assignment = assignment};
  std::optional<Workbench> bench;
  try {
    bench.emplace(service, subject, assignment, has_guards);
  } catch (const base::ToolchainError&) {
    throw;
  } catch (const base::Error& error) {
    record.obstacle = base::FirstError(error.what());
    schedule.RuleOut(assignment);
    return record;
  }
  if (!predictor.empty()) {
    TryPredictor(predictor, *bench, schedule, record);
    return record;
  }
  Visitor visitor(*bench, schedule, record);
  visitor.TryDecisions();
  visitor.RunObjects();
  return record;
}

}  // namespace passgym::campaign
