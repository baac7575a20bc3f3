#include "driver/project/delivery.h"

#include <atomic>
#include <format>

#include "base/parallel.h"
#include "base/text.h"
#include "driver/find_config.h"
#include "driver/project/built_size.h"

namespace passgym::driver {
namespace {

// For how many of the members a plain build will read the configuration.
size_t CountReaders(const ProjectOptions& options, const Workplace& place,
                    std::span<const Member> members) {
  const std::filesystem::path config = SourceKey(place.config);
  return std::ranges::count_if(members, [&](const Member& member) {
    if (options.launcher.config) return SourceKey(*options.launcher.config) == config;
    const std::filesystem::path& directory = member.variants.front().directory;
    return member.source.empty() ||
           FindConfig(member.source, std::filesystem::current_path() / directory, config).path ==
               config;
  });
}

// The build has more to go by than the search had: the user's entries, and PASSGYM_OPTIONS.
void TakeBuiltSizes(const Delivery& delivery, bool is_built,
                    const std::optional<std::filesystem::path>& config) {
  const auto& [options, place, members, build, rows, stock_lto, notes] = delivery;
  if (options.launcher.settings != CompileSettings())
    notes.emplace_back("PASSGYM_OPTIONS ranks above passgym.toml in this shell's builds");
  if (options.objective().source != env::Objective::Source::kObjectSize) return;
  service::Service service(options.tune.job.service);
  for (ProjectReport::StockLto& link : stock_lto) link.cost = SizeOfFile(link.file, service);
  std::atomic<size_t> changed = 0;
  std::atomic<size_t> unknown = 0;
  base::InParallel(members.size(), options.tune.jobs, {}, [&](size_t i, const base::Heartbeat&) {
    for (size_t part = 0; part < rows[i].size() && !members[i].source.empty(); ++part) {
      std::optional<double>& cost = rows[i][part].cost;
      const std::optional<double> size =
          members[i].kind == Member::Kind::kLink
              ? SizeOfFile(members[i].source, service)
              : BuiltSize(members[i].variants[part], is_built, config, service);
      // A link with no plan is the baseline, even if the build has other libraries than the search.
      if (size && members[i].kind == Member::Kind::kLink && cost == rows[i][part].baseline &&
          size != cost && options.launcher.settings == CompileSettings())
        rows[i][part] = {.baseline = size, .cost = size, .reason = rows[i][part].reason};
      if (size && size != std::exchange(cost, size)) ++changed;
      if (!size) ++unknown;
    }
  });
  if (unknown > 0) {
    notes.push_back(std::format(
        "objects that could not be measured in the build; the report has the search's size: {}",
        unknown.load()));
  }
  if (changed > 0) {
    notes.push_back(std::format(
        "objects that the build gives another size than the search found; the report has the "
        "build's: {}",
        changed.load()));
  }
}

}  // namespace

void Deliver(std::span<const TunedEntry> entries, const Delivery& delivery) {
  const auto& [options, place, members, build, rows, stock_lto, notes] = delivery;
  const size_t readers = CountReaders(options, place, members);
  if (readers < members.size()) {
    notes.push_back(
        std::format("the launcher will not find {0} for every file; build with "
                    "PASSGYM_OPTIONS=\"--config {1}\"",
                    place.config.string(), base::ShellCommand({SourceKey(place.config)})));
  }
  // A build that will not read it has to stay as it is. The last trial has its figures.
  const bool builds = build != nullptr && readers > 0;
  if (build != nullptr && !builds) {
    TakeBuiltSizes(delivery, /*is_built=*/true, std::nullopt);
    build->AbandonTrials();
  }
  if (builds) build->LeaveTrials();
  const ConfigFile before(place.config);  // It may have been edited meanwhile.
  base::WriteFileAtomically(place.config, before.With(entries));
  if (builds) {
    options.on_progress(0, "building the result");
    if (const std::optional<std::string> failure = build->MakeAndCheckForReal()) {
      build->InvalidateAll();
      if (before.text()) base::WriteFileAtomically(place.config, *before.text());
      if (!before.text()) std::filesystem::remove(base::Destination(place.config));
      throw base::InputError(std::format("{} is left as it was: in the tree itself, {}",
                                         place.config.string(), *failure));
    }
  }
  if (builds || build == nullptr) TakeBuiltSizes(delivery, builds, SourceKey(place.config));
}

}  // namespace passgym::driver
