#include "driver/project/project.h"

#include <format>

#include "base/parallel.h"
#include "base/text.h"
#include "driver/project/bench_search.h"
#include "driver/project/built_size.h"
#include "driver/project/delivery.h"
#include "driver/project/gate.h"
#include "driver/project/link_members.h"
#include "driver/project/shared_search.h"
#include "driver/project/tuned_entries.h"
#include "driver/project/tuned_on.h"
#include "driver/project/workplace.h"

namespace passgym::driver {
namespace {

using Row = ProjectReport::Row;
using enum Workplace::Kind;
using enum Member::Kind;

class ProjectRun {
 public:
  ProjectRun(const ProjectOptions& options, const Workplace& place)
      : options_(options),
        place_(place),
        objective_(options.objective()),
        config_(place.config),
        failures_(OpenProjectStore(place.work, "failures")),
        report_{.objective = &objective_, .config = place.config, .page = place.report} {}

  ProjectReport Run() {
    FindMembers();
    if (options_.bench.empty()) {
      TuneMembers();
      if (options_.check.empty()) RevertKnownFailures();
      if (build_) PassGate();
    } else {
      TuneWithBench();
    }
    options_.heartbeat();
    Deliver(EntriesFor(members_, settings_, objective_.goal, config_.root(), for_others_),
            {options_, place_, members_, build_ ? &*build_ : nullptr, rows_, report_.stock_lto,
             report_.notes});
    Describe();
    if (place_.is_cargo) report_.notes.emplace_back("to keep the saving, build with passgym cargo");
    base::WriteFileAtomically(place_.report, report_.ToHtml());
    return report_;
  }

 private:
  void FindMembers() {
    std::vector<datasets::CompileCommand> commands;
    if (place_.kind == kDatabase) commands = datasets::ReadCompileCommands(place_.database);
    if (!options_.build.empty()) {
      options_.on_progress(0, "capturing the build");
      commands = build_.emplace(options_, place_, report_.notes).Capture(commands);
      // The build may have made response files that it names, or made it anew.
      if (place_.kind == kDatabase) commands = datasets::ReadCompileCommands(place_.database);
    }
    members_ =
        place_.kind == kPrograms
            ? MembersOf(options_.inputs, options_.programs, options_.tune.job.flags, report_.notes)
            : MembersOf(commands, config_.root(), options_, report_.notes);
    if (options_.TunesLinks()) {
      std::ranges::move(LinkMembersOf(build_->links(), members_, config_.root(), report_.notes),
                        std::back_inserter(members_));
    }
    for (Member& member : members_) member.is_from_cargo = place_.is_cargo;
    const bool has_lto = CountOf(kLink) + CountOf(kLinkInput) > 0;
    const size_t fixed = std::erase_if(members_, [&](const Member& member) {
      return !member.source.empty() && IsSettledByHand(config_.config(), member);
    });
    if (fixed > 0)
      report_.notes.push_back(std::format("files left to your own entries: {}", fixed));
    RequireMembers();
    if (!options_.flags_to_try.empty()) CheckFlagsToTry(options_.flags_to_try, members_.front());
    base::InParallel(members_.size(), options_.tune.jobs, options_.heartbeat,
                     [&](size_t i, const auto&) {
                       if (!members_[i].source.empty() && members_[i].kind != kLink)
                         members_[i].tuned_on = TunedOn(members_[i], config_.root());
                     });
    for (Member& member : members_) {
      if (member.kind != kLink) continue;
      member.tuned_on = member.is_from_cargo
                            ? CrateTunedOn(config_.root())
                            : LinkTunedOn(InputsOf(member, members_), config_.root());
    }
    if (!build_) return;
    if (!has_lto) CompareWithStockLto();
    options_.on_progress(0, "building the baseline");
    build_->Start(config_, members_);
    LeaveOut([&](size_t i) { return build_->WhyNotCovered(members_[i]); });
  }

  void CompareWithStockLto() {
    if (objective_.source != env::Objective::Source::kObjectSize || build_->links().empty()) return;
    options_.on_progress(0, "building with stock LTO");
    service::Service service(options_.tune.job.service);
    build_->TryStockLto([&](const std::filesystem::path& file) {
      if (const std::optional<double> size = SizeOfFile(file, service))
        report_.stock_lto.push_back({file.lexically_proximate(config_.root()), file, *size});
    });
  }

  size_t CountOf(Member::Kind kind) const {
    return std::ranges::count(members_, kind, &Member::kind);
  }

  // A link's inputs stay as they are unless it is tuned.
  void RequireMembers() {
    std::set<std::filesystem::path> tuned;
    for (const Member& member : members_) {
      if (member.kind == kLink) tuned.insert(member.source);
    }
    const size_t idle = std::erase_if(members_, [&](const Member& member) {
      if (member.kind != kLinkInput) return false;
      if (member.links.empty()) return tuned.empty();  // It may reach a link by another way.
      return std::ranges::none_of(member.links,
                                  [&](const auto& link) { return tuned.contains(link); });
    });
    if (idle > 0) {
      report_.notes.push_back(
          std::format("files with -flto that are left out, since no link through the launcher that "
                      "takes them can be tuned: {}. Make passgym-cc the command that links too",
                      idle));
    }
    if (members_.empty())
      throw base::InputError(
          std::string(base::Trim("there is nothing to tune\n" + base::Join(report_.notes, "\n"))));
  }

  // Drops each member for which `reason` is not empty, with a note. Its entry stays as it is.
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
    std::vector<OwnBest> own = TuneEach(members_, options_, config_.config(), place_.work);
    std::map<std::string, OwnBest> by_label;
    for (size_t i = 0; i < own.size(); ++i) by_label[members_[i].label] = own[i];
    LeaveOut([&](size_t i) { return own[i].problem; });
    const bool has_all = members_.size() == own.size();
    own.clear();
    for (const Member& member : members_) own.push_back(by_label[member.label]);
    report_.reused = std::ranges::count(own, true, &OwnBest::is_reused);
    report_.searched = own.size() - report_.reused - CountOf(kLinkInput);

    std::optional<SharedResult> shared;
    if (options_.shared) {
      shared = FindShared(members_, own, options_);
      if (shared->is_stored)
        report_.notes.emplace_back("the setting that the files share already is better, and stays");
      report_.shared = shared->setting;
      // Where there is a build, only what it has checked is written.
      if (!build_ && has_all) {
        for_others_ = shared->for_others;
        if (shared->is_stored) {
          // Of the patterns that a run writes, only the one for all files matches this name.
          for_others_ =
              StoredSetting(config_.config(), {.source = config_.root() / "*"}, objective_.goal);
          if (for_others_ && !for_others_->IsSameAs(shared->settings.front())) for_others_.reset();
        }
        if (!for_others_ && !shared->is_stored) {
          report_.notes.emplace_back(
              "the shared setting is not written for other files: in the form that they would "
              "get, it fails on a member or gains nothing");
        }
      }
    }
    for (size_t i = 0; i < members_.size(); ++i) {
      const std::vector<Figure>& figures = shared ? shared->figures[i] : own[i].figures;
      Setting& setting = settings_.emplace_back(shared ? shared->settings[i] : own[i].setting);
      if (!shared && !setting.IsBaseline()) {
        const Figure total = TotalOf(figures, objective_);
        setting.comment =
            std::format("{}{}: {}", kGainComment, plan::BaselineLevel(objective_.goal),
                        env::GainText(total.baseline, total.cost, objective_));
      }
      if (!shared && RatioOf(figures, objective_) > 1) {
        report_.notes.push_back(
            std::format("{} does worse than clang {}, which lacks something that its own -O level "
                        "has and that the contract keeps",
                        members_[i].label, plan::BaselineLevel(objective_.goal)));
      }
      if (own[i].drops_stored)
        report_.notes.push_back(members_[i].label +
                                " had an entry that no longer works, which is replaced");
      // If the new setting turns out to break the project, the file need not lose its old one.
      const bool has_fallback = own[i].stored && !own[i].stored->IsSameAs(setting) &&
                                RatioOf(own[i].stored_figures, objective_) < 1;
      if (has_fallback) fallbacks_[i] = {*own[i].stored, own[i].stored_figures};
      std::vector<Row>& rows = rows_.emplace_back();
      for (const auto& [part, baseline, cost] : figures) {
        Row& row = rows.emplace_back(
            Row{.part = part, .baseline = baseline, .cost = cost, .link = own[i].link});
        if (!shared || baseline == 0) continue;
        // Each was timed beside the baseline, and at another time.
        const Figure& best = own[i].figures.at(rows.size() - 1);
        row.own_best = baseline * best.cost / best.baseline;
        row.loss = cost / *row.own_best - 1;
      }
    }
  }

  void TuneWithBench() {
    const env::Liberties& liberties = options_.tune.job.liberties;
    BuildStopwatch stopwatch(*build_, members_.size(), liberties.fast_math.empty());
    const BenchResult found = SearchWithBench(members_, *build_, stopwatch, options_, place_.work);
    if (stopwatch.compares_output())
      report_.notes.emplace_back("the benchmark always prints the same, so each candidate had to");
    std::vector<Setting> stored;
    for (size_t i = 0; i < members_.size(); ++i) {
      stored.push_back(
          StoredSetting(config_.config(), members_[i], objective_.goal).value_or(Setting()));
      if (!stored[i].IsBaseline()) fallbacks_[i] = {stored[i], std::vector<Figure>()};
      Row& row = rows_.emplace_back(1).front();
      if (!found.activity.empty()) row.activity = found.activity[i];
    }

    const std::vector<Setting>& best = options_.shared ? found.shared : found.own;
    const bool has_stored = !fallbacks_.empty();
    if ((!has_stored || stopwatch.Beats(best, stored)) &&
        Stands(best, stopwatch, &service::Speedup::low)) {
      if (options_.shared) report_.shared = found.setting;
      for (size_t i = 0; i < members_.size() && options_.shared; ++i)
        rows_[i].front().loss = 1 / found.own_ratios[i] - 1;
    } else {
      fallbacks_.clear();
      // Entries that have shown a gain once stay until they show a loss.
      if (has_stored && Stands(stored, stopwatch, &service::Speedup::high)) {
        report_.notes.emplace_back(
            "nothing was faster than the entries that there are, so they stay");
      } else {
        if (options_.shared) report_.shared.emplace();
        settings_.assign(members_.size(), {});
        PassGate();
      }
    }
    if (stopwatch.was_disturbed())
      report_.notes.emplace_back("other programs kept taking the processor, so times may be off");
  }

  // Takes these settings through the gate, and times them afresh. They stand if that `end` of the
  // speed-up's interval is above 1.
  bool Stands(const std::vector<Setting>& settings, BuildStopwatch& stopwatch,
              double service::Speedup::* end) {
    settings_ = settings;
    PassGate();
    options_.on_progress(0, "timing the result");
    const std::optional<service::Speedup> speedup = stopwatch.Measure(settings_);
    if (!speedup)
      throw base::InputError("the benchmark fails now and then, even on the builds that it passed");
    const bool is_tuned = !std::ranges::all_of(settings_, &Setting::IsBaseline);
    const bool stands = is_tuned && (*speedup).*end > 1;
    const double seconds = speedup->seconds.baseline;
    report_.speedup = stands ? *speedup : service::Speedup{{seconds, seconds}, 1, 1};
    if (is_tuned && !stands) report_.notes.push_back(search::NoGainNote(*speedup));
    return stands;
  }

  void PassGate() {
    options_.on_progress(0, options_.check.empty() ? "building" : "building and checking");
    const auto attempt = [&](std::span<const Setting> settings) {
      return build_->MakeAndCheck(settings);
    };
    for (bool is_settled = false; !is_settled;) {
      const std::vector<Setting> tried = settings_;
      is_settled = true;
      for (const auto& [member, failure] : Gate(settings_, attempt)) {
        if (!options_.check.empty())
          failures_.Remember(Question(member, tried[member]), [&] { return failure; });
        Revert(member, failure);
        is_settled = is_settled && settings_[member].IsBaseline();
      }
    }
    for (size_t i = 0; i < members_.size() && !options_.check.empty(); ++i)
      failures_.Forget(Question(i, settings_[i]));
    report_.is_built = true;
    report_.is_checked = !options_.check.empty();
  }

  void RevertKnownFailures() {
    for (size_t i = 0; i < members_.size(); ++i) {
      if (const auto failure = failures_.Find(Question(i, settings_[i])))
        Revert(i, "in an earlier run, " + failure->get<std::string>());
    }
  }

  nlohmann::json Question(size_t member, const Setting& setting) const {
    return {members_[member].label, setting.Key()};
  }

  void Revert(size_t member, const std::string& failure) {
    const std::string why = failure.substr(0, failure.find('\n'));
    const auto fallback = fallbacks_.extract(member);
    report_.notes.push_back(std::format("{} goes back to {}: with its pipeline, {}",
                                        members_[member].label,
                                        fallback ? "its earlier entry" : "the baseline", why));
    if (fallback) {
      settings_[member] = fallback.mapped().first;
      if (!fallback.mapped().second.empty()) rows_[member].clear();
      for (const auto& [part, baseline, cost] : fallback.mapped().second)
        rows_[member].push_back({.part = part, .baseline = baseline, .cost = cost});
      return;
    }
    settings_[member] = {.comment = std::string(kFailureComment) + why};
    for (Row& row : rows_[member]) {
      row.cost = row.baseline;
      row.loss.reset();
      row.link.reset();
      row.reason = failure;
    }
  }

  void Describe() {
    for (size_t i = 0; i < members_.size(); ++i) {
      for (size_t part = 0; Row& row : rows_[i]) {
        row.member = members_[i].label;
        row.is_link = members_[i].kind == kLink;
        if (objective_.goal == plan::Goal::kSize && place_.kind != kPrograms)
          row.output =
              members_[i].variants.at(part++).output.lexically_normal().lexically_proximate(
                  config_.root());
        row.status = settings_[i].IsBaseline() ? "baseline" : "tuned";
        if (!row.reason.empty()) row.status = "reverted";
        report_.rows.push_back(row);
      }
    }
  }

  const ProjectOptions& options_;
  const Workplace& place_;
  const env::Objective& objective_;
  ConfigFile config_;
  base::AnswerStore failures_;  // Of the check.
  ProjectReport report_;
  std::vector<Member> members_;
  std::vector<Setting> settings_;  // By member, as are the rows.
  std::vector<std::vector<Row>> rows_;
  std::map<size_t, std::pair<Setting, std::vector<Figure>>> fallbacks_;
  std::optional<Setting> for_others_;
  std::optional<Build> build_;
};

}  // namespace

ProjectReport TuneProject(ProjectOptions options) {
  const Workplace place(options);
  return ProjectRun(options, place).Run();
}

}  // namespace passgym::driver
