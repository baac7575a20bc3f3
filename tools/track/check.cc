#include "tools/track/check.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "base/text.h"
#include "tools/track/names.h"
#include "tools/track/opcodes.h"

namespace passgym::track {
namespace {

using Patterns = std::vector<std::string>;

struct Recording {
  Build build;
  std::vector<Entry> entries;
};

bool HasTarget(const Patterns& patterns, const Build& build) {
  return MatchesAny(patterns, build.target) || MatchesAny(patterns, build.architecture);
}

class Checker {
 public:
  Checker(const Requirement& requirement, Store& store, Verdict& verdict)
      : requirement_(requirement), store_(store), verdict_(verdict) {}

  void Run(const std::vector<Recording>& recordings) {
    for (const Recording& each : recordings) {
      if (MatchesAny(requirement_.compilers, each.build.compiler) &&
          MatchesAny(requirement_.variants, each.build.variant) &&
          HasTarget(requirement_.targets, each.build))
        chosen_.push_back(&each);
    }
    RequireBuilds();
    if (chosen_.empty()) return;
    for (const std::string& pattern : requirement_.functions) RequireFunction(pattern);
    for (const std::string& opcode : requirement_.never_uses) RequireOpcode(opcode);
    for (const Recording* each : chosen_) {
      for (const Entry& entry : each->entries) {
        if (IsInFile(entry)) Check(entry, each->build);
      }
    }
  }

 private:
  void Violate(const std::string& function, const std::string& file, const std::string& build,
               const std::string& problem) {
    verdict_.violations.rows.push_back(
        {report::CountCell(requirement_.line), {function}, {file}, {build}, {problem}});
  }

  bool IsInFile(const Entry& entry) const {
    return MatchesAny(requirement_.files, entry.file) ||
           MatchesAny(requirement_.files, std::filesystem::path(entry.file).filename());
  }

  void RequireBuilds() {
    if (chosen_.empty()) return Violate("", "", "", "no such build is recorded");
    const auto require = [&](const Patterns& patterns, const auto& matches) {
      for (const std::string& pattern : patterns) {
        if (std::ranges::none_of(chosen_,
                                 [&](auto* each) { return matches({pattern}, each->build); }))
          Violate("", "", pattern, "no such build is recorded");
      }
    };
    require(requirement_.targets,
            [](const Patterns& one, const Build& build) { return HasTarget(one, build); });
    require(requirement_.compilers, [](const Patterns& one, const Build& build) {
      return MatchesAny(one, build.compiler);
    });
    require(requirement_.variants,
            [](const Patterns& one, const Build& build) { return MatchesAny(one, build.variant); });
  }

  // In each build that has a file in which some build has the function.
  void RequireFunction(const std::string& pattern) {
    std::set<std::string> files;
    std::vector<const Recording*> lacking;
    for (const Recording* each : chosen_) {
      bool has_it = false;
      for (const Entry& entry : each->entries) {
        if (!IsInFile(entry) || !MatchesFunction({pattern}, entry.function)) continue;
        files.insert(entry.file);
        has_it = true;
      }
      if (!has_it) lacking.push_back(each);
    }
    if (files.empty()) Violate(pattern, "", "", "no such function is recorded");
    for (const Recording* each : lacking) {
      if (std::ranges::any_of(each->entries,
                              [&](auto& entry) { return files.contains(entry.file); }))
        Violate(pattern, "", each->build.name, "this build emits no such function");
    }
  }

  void RequireOpcode(const std::string& opcode) {
    std::set<std::string> architectures;
    for (const Recording* each : chosen_) architectures.insert(each->build.architecture);
    if (std::ranges::none_of(architectures, [&](auto& each) { return MayBeOpcode(opcode, each); }))
      Violate("", "", "", opcode + " is no instruction of these targets");
  }

  void Check(const Entry& entry, const Build& build) {
    const bool is_named = MatchesFunction(requirement_.functions, entry.function);
    // gcc moves code into clones such as f.cold.
    const bool is_clone =
        MatchesFunction(requirement_.functions, entry.function.substr(0, entry.function.find('.')));
    if (entry.function == kWholeFile)
      return Violate(entry.function, entry.file, build.name, entry.reason);
    if (!is_named && !is_clone) return;
    std::vector<std::string> problems;
    const Listing listing = store_.ListingOf(entry);
    for (const std::string& pattern : requirement_.never_uses) {
      if (const auto found = FindOpcode(listing, pattern)) problems.push_back("uses " + *found);
    }
    if (is_named) CheckWhole(entry, listing, problems);
    if (!problems.empty())
      Violate(entry.function, entry.file, build.name, base::Join(problems, "; "));
  }

  void CheckWhole(const Entry& entry, const Listing& listing, std::vector<std::string>& problems) {
    ++verdict_.checked;
    std::vector<std::string> missing;
    const bool has_code = entry.figures.at(FindMetric("instructions").index()).has_value();
    if (!has_code && !(requirement_.uses.empty() && requirement_.never_uses.empty()))
      missing.emplace_back("opcodes");
    for (const std::string& pattern : requirement_.uses) {
      if (has_code && !FindOpcode(listing, pattern)) problems.push_back("does not use " + pattern);
    }
    for (const Metric& metric : kMetrics) {
      const std::optional<double>& most = requirement_.most.at(metric.index());
      const std::optional<double>& figure = entry.figures.at(metric.index());
      if (most && !figure) missing.emplace_back(metric.name);
      if (most && figure > most)
        problems.push_back(
            std::format("{} {} is over {}", metric.name, metric.Text(*figure), *most));
    }
    if (!missing.empty()) {
      problems.push_back(std::format("has no {}{}{}", base::Join(missing, " or "),
                                     entry.reason.empty() ? " in this build" : ": ", entry.reason));
    }
  }

  const Requirement& requirement_;
  Store& store_;
  Verdict& verdict_;
  std::vector<const Recording*> chosen_;
};

}  // namespace

Verdict CheckRequirements(const std::vector<Requirement>& requirements, Store& store,
                          const Label& label) {
  std::vector<Recording> recordings;
  for (const Build& build : store.Builds(label))
    recordings.push_back({build, store.Entries(build)});
  Verdict verdict;
  for (const Requirement& requirement : requirements)
    Checker(requirement, store, verdict).Run(recordings);
  return verdict;
}

}  // namespace passgym::track
