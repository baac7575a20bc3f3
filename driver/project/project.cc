#include "driver/project/project.h"

#include <format>

#include "driver/project/appraiser.h"
#include "driver/project/bench_search.h"
#include "driver/project/gate.h"
#include "driver/project/shared_search.h"
#include "driver/project/workplace.h"
#include "service/support/text.h"

namespace passgym {
namespace {

using Row = ProjectReport::Row;
using enum Workplace::Kind;

class ProjectRun {
 public:
  ProjectRun(const ProjectOptions& options, const Workplace& place)
      : options_(options),
        place_(place),
        objective_(options.objective()),
        config_(place.config, objective_.goal),
        failures_(OpenProjectStore(place.work, "failures")),
        report_{.objective = &objective_, .config = place.config, .page = place.report} {
    if (!options.build.empty()) build_.emplace(options, config_, place.directory, place.work);
  }

  ProjectReport Run() {
    FindMembers();
    if (options_.bench.empty()) {
      TuneMembers();
      if (options_.check.empty()) RevertKnownFailures();
      if (build_) PassGate();
    } else {
      TuneWithBench();
    }
    Describe();
    options_.heartbeat();
    const ConfigFile edited_since(place_.config, objective_.goal);
    WriteFileAtomically(place_.report, report_.ToHtml());
    WriteFileAtomically(place_.config, edited_since.Text(members_, choices_, for_others_));
    if (build_) build_->Keep();
    return report_;
  }

 private:
  void FindMembers() {
    std::vector<CompileCommand> commands;
    if (place_.kind == kCapture) {
      options_.on_progress(0, "capturing the build");
      build_->Capture(place_.database);
    }
    if (place_.kind == kPrograms) {
      members_ =
          MembersOf(options_.inputs, options_.programs, options_.tune.job.flags, report_.notes);
    } else {
      commands = ReadCompileCommands(place_.database);
      members_ = MembersOf(commands, config_.root(), options_, report_.notes);
    }
    const size_t fixed = std::erase_if(members_, [&](const Member& member) {
      return !member.source.empty() && config_.users().FixesPasses(member.source);
    });
    if (fixed > 0)
      report_.notes.push_back(std::format("files left to your own [[file]] entries: {}", fixed));
    RequireMembers();
    CheckFlagsToTry(options_.flags_to_try, members_.front());
    if (!build_) return;
    options_.on_progress(0, "building the baseline");
    build_->Start(members_, commands);
    LeaveOut([&](size_t i) {
      return build_->Covers(members_[i]) ? ""
                                         : "the build does not compile it through the launcher";
    });
  }

  void RequireMembers() const {
    if (members_.empty())
      throw InputError(std::string(Trim("there is nothing to tune\n" + Join(report_.notes, "\n"))));
  }

  // Those for which there is a reason.
  void LeaveOut(const std::function<std::string(size_t member)>& reason) {
    std::vector<Member> kept;
    for (size_t i = 0; i < members_.size(); ++i) {
      const std::string why = reason(i);
      if (why.empty()) kept.push_back(members_[i]);
      if (!why.empty())
        report_.notes.push_back(std::format("{} is left out: {}", members_[i].label, why));
    }
    members_ = std::move(kept);
    RequireMembers();
    if (build_) build_->Narrow(members_);
  }

  void TuneMembers() {
    std::vector<OwnBest> own = TuneEach(members_, options_, place_.work);
    LeaveOut([&](size_t i) { return own[i].problem; });
    const bool has_all = members_.size() == own.size();
    std::erase_if(own, [](const OwnBest& each) { return !each.problem.empty(); });
    report_.reused = std::ranges::count(own, true, &OwnBest::is_reused);
    report_.searched = own.size() - report_.reused;

    std::optional<SharedResult> shared;
    if (options_.shared) {
      shared = FindShared(members_, own, options_);
      report_.shared = shared->setting;
      // Where there is a build, only what it has checked is written.
      if (!build_ && has_all) {
        for_others_ = shared->for_others;
        if (!for_others_) {
          report_.notes.emplace_back(
              "the shared setting is not written for other files: in the form that they would "
              "get, it fails on a member or gains nothing");
        }
      }
    }
    for (size_t i = 0; i < members_.size(); ++i) {
      const std::vector<Figure>& figures = shared ? shared->figures[i] : own[i].figures;
      Choice& choice = choices_.emplace_back(shared ? shared->choices[i] : own[i].choice);
      if (!shared && !choice.IsBaseline()) {
        const Figure total = TotalOf(figures, objective_);
        choice.comment = std::format("Against clang {}: {}", BaselineLevel(objective_.goal),
                                     GainText(total.baseline, total.cost, objective_));
      }
      std::vector<Row>& rows = rows_.emplace_back();
      for (const auto& [part, baseline, cost] : figures) {
        Row& row = rows.emplace_back(Row{.part = part, .baseline = baseline, .cost = cost});
        if (!shared || baseline == 0) continue;
        // Each was timed beside the baseline, and at another time.
        const Figure& best = own[i].figures.at(rows.size() - 1);
        row.own_best = baseline * best.cost / best.baseline;
        row.loss = cost / *row.own_best - 1;
      }
    }
  }

  Choice SpelledOut(const Member& member, const Choice& choice) const try {
    const JobOptions& job = options_.tune.job;
    return Appraiser(member, job, std::make_shared<Service>(job.service)).SpelledOut(choice);
  } catch (const InputError&) {
    return choice;  // It is past the service's limits, so the launcher will do it.
  }

  void TuneWithBench() {
    const Liberties& liberties = options_.tune.job.liberties;
    BuildStopwatch stopwatch(*build_, members_.size(), liberties.fast_math.empty());
    const BenchResult found = SearchWithBench(members_, *build_, stopwatch, options_, place_.work);
    choices_ = options_.shared ? found.shared : found.own;
    if (options_.shared) report_.shared = found.setting;
    for (size_t i = 0; i < members_.size(); ++i) {
      if (!choices_[i].passes.empty()) choices_[i] = SpelledOut(members_[i], choices_[i]);
      Row& row = rows_.emplace_back(1).front();
      if (!found.activity.empty()) row.activity = found.activity[i];
      if (options_.shared) row.loss = 1 / found.own_ratios[i] - 1;
    }
    if (stopwatch.compares_output())
      report_.notes.emplace_back("the benchmark always prints the same, so each candidate had to");
    PassGate();

    options_.on_progress(0, "timing the result");
    const std::optional<Speedup> speedup = stopwatch.Measure(choices_);
    if (!speedup)
      throw InputError("the benchmark fails now and then, even on the builds that it passed");
    const bool is_tuned = !std::ranges::all_of(choices_, &Choice::IsBaseline);
    const double seconds = speedup->seconds.baseline;
    report_.speedup = is_tuned && speedup->low > 1 ? *speedup : Speedup{{seconds, seconds}, 1, 1};
    if (!is_tuned || speedup->low > 1) return;
    report_.notes.push_back(NoGainNote(*speedup));
    if (report_.shared) report_.shared.emplace();
    choices_.assign(choices_.size(), {});
    PassGate();
  }

  void PassGate() {
    options_.on_progress(0, options_.check.empty() ? "building" : "building and checking");
    const auto attempt = [&](std::span<const Choice> choices) {
      return build_->MakeAndCheck(choices);
    };
    const std::vector<Choice> tried = choices_;
    for (const auto& [member, failure] : Gate(choices_, attempt)) {
      if (!options_.check.empty())
        failures_.Remember(Question(member, tried[member]), [&] { return failure; });
      Revert(member, failure);
    }
    report_.is_built = true;
    report_.is_checked = !options_.check.empty();
  }

  void RevertKnownFailures() {
    for (size_t i = 0; i < members_.size(); ++i) {
      if (const auto failure = failures_.Find(Question(i, choices_[i])))
        Revert(i, "in an earlier run, " + failure->get<std::string>());
    }
  }

  nlohmann::json Question(size_t member, const Choice& choice) const {
    return {members_[member].label, choice.passes, choice.flags};
  }

  void Revert(size_t member, const std::string& failure) {
    const std::string why = failure.substr(0, failure.find('\n'));
    choices_[member] = {.comment = "With its pipeline, " + why};
    report_.notes.push_back(std::format("{} goes back to the baseline: with its pipeline, {}",
                                        members_[member].label, why));
    for (Row& row : rows_[member]) {
      row.cost = row.baseline;
      row.loss.reset();
      row.reason = failure;
    }
  }

  void Describe() {
    bool is_found = true;
    for (size_t i = 0; i < members_.size(); ++i) {
      const Member& member = members_[i];
      for (Row& row : rows_[i]) {
        row.member = member.label;
        row.status = choices_[i].IsBaseline() ? "baseline" : "tuned";
        if (!row.reason.empty()) row.status = "reverted";
        report_.rows.push_back(row);
      }
      if (member.source.empty()) continue;
      if (options_.bench.empty() && config_.users().AltersTuned(member.source))
        report_.notes.push_back(member.label +
                                " has entries of your own, which its figures leave out");
      is_found = is_found && Config::WouldFind(place_.config, member.source);
    }
    if (!is_found) {
      report_.notes.push_back(
          std::format("the launcher will not find {0} for every file; build with "
                      "PASSGYM_OPTIONS=\"--config {1}\"",
                      place_.config.string(), ShellCommand({SourceKey(place_.config)})));
    }
  }

  const ProjectOptions& options_;
  const Workplace& place_;
  const Objective& objective_;
  ConfigFile config_;
  AnswerStore failures_;  // Of the check.
  ProjectReport report_;
  std::vector<Member> members_;
  std::vector<Choice> choices_;  // By member, as are the rows.
  std::vector<std::vector<Row>> rows_;
  std::optional<Choice> for_others_;
  std::optional<Build> build_;
};

}  // namespace

ProjectReport TuneProject(ProjectOptions options) {
  const Workplace place(options);
  const bool uses_make = place.kind == kCapture && options.build.empty();
  if (uses_make) options.build = "make";
  ProjectRun run(options, place);
  // What is up to date would not be compiled, and so not be seen.
  if (uses_make) {
    RunProcess({"/bin/sh", "-c", "make clean"},
               {.heartbeat = options.heartbeat, .directory = place.directory});
  }
  return run.Run();
}

}  // namespace passgym
