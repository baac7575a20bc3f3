#include "driver/project/tuned_entries.h"

#include <format>

#include "base/json_text.h"
#include "base/text.h"
#include "driver/project/tuned_on.h"
#include "plan/pipeline.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kPassesWidth = 100;

// A line may end after any of these without a change of meaning: see SplitSteps.
std::string Wrapped(std::string_view passes) {
  std::string text;
  while (passes.size() > kPassesWidth) {
    size_t end = passes.find_last_of(",; ", kPassesWidth - 1);
    if (end == passes.npos) end = passes.find_first_of(",; ");
    if (end == passes.npos) break;
    text += std::format("\n{}", base::Trim(passes.substr(0, end + 1)));
    passes.remove_prefix(end + 1);
  }
  return text.empty() ? std::string(passes) : std::format("{}\n{}", text, passes);
}

std::string KeyLine(std::string_view key, const std::string& text) {
  return std::format("{} = {}\n", key, TomlText(text));
}

std::string SiteKey(const plan::Site& site) {
  const std::string name = site.Name();
  return name.find_first_of(".:@") == name.npos ? name : TomlText(name);
}

// The sites come last, since their table ends the entry.
std::string PlanText(const Setting& setting) {
  const plan::Plan& plan = setting.plan;
  std::string text = KeyLine("opening", Wrapped(base::Join(plan.opening, " ")));
  if (!plan.module().empty()) text += KeyLine("module", Wrapped(plan::ChoicesText(plan.module())));
  if (!setting.fast_math.empty()) text += KeyLine("fast_math", setting.fast_math);
  for (const auto& [name, passes] : setting.steps) text += KeyLine(name, Wrapped(passes));
  std::string sites;
  for (const auto& [site, choices] : plan.choices) {
    if (site != plan::Site()) sites += KeyLine(SiteKey(site), plan::ChoicesText(choices));
  }
  return sites.empty() ? text : text + "[tuned.sites]\n" + sites;
}

std::string SettingsText(const Setting& setting, plan::Goal goal) {
  std::string text = KeyLine("objective", std::string(NameOf(goal)));
  if (!setting.flags.empty()) text += "flags = " + TomlList(setting.flags) + "\n";
  if (setting.HasBaselinePlan()) return text + KeyLine("passes", "baseline");
  if (setting.is_verbatim)
    return text + KeyLine("opt_passes", Wrapped(base::Join(setting.plan.opening, " ")));
  return text + PlanText(setting);
}

// A link's input needs an entry only to be compiled as the link's plan expects.
std::string SettingsText(const Member& member, const Setting& setting, plan::Goal goal) {
  if (member.kind == Member::Kind::kLink) return "link = true\n" + SettingsText(setting, goal);
  if (member.kind == Member::Kind::kFile) return SettingsText(setting, goal);
  if (member.is_thin) return SettingsText({.flags = {"-flto=full"}}, goal);
  return member.has_other_level ? SettingsText({}, goal) : "";
}

// It matches this source alone, but TOML cannot tell apart the bytes of a name that is not UTF-8.
// What CMake or Meson makes, such as a link or the source of a unity build, is matched in any build
// directory.
std::string PatternFor(const Member& member, const fs::path& root) {
  const fs::path& source = member.source;
  if (member.is_from_cargo) {
    // A program's name ends in a hash, which differs between machines, and for its tests.
    const std::string name = source.filename();
    const size_t hash = name.rfind('-');
    const fs::path folder = source.parent_path();  // Such as release/deps.
    return "**" / folder.parent_path().filename() / folder.filename() /
           (hash == name.npos ? name : name.substr(0, hash) + "-*");
  }
  const fs::path build = member.kind == Member::Kind::kLink ? BuildDirectoryOf(source, root) : "";
  fs::path path = build.empty() ? "." : "**";
  for (const fs::path& part : source.lexically_relative(build.empty() ? root : build)) {
    if (part == "CMakeFiles" || (part.extension() == ".p" && part != source.filename()))
      path = "**";
    std::string name;
    const bool is_utf8 = base::IsUtf8(part.string());
    for (const char c : part.string()) {
      if (std::string_view("*?[\\").find(c) != std::string_view::npos) name += '\\';
      name += is_utf8 || static_cast<signed char>(c) >= 0 ? std::string(1, c) : "[! -~]";
    }
    path /= name;
  }
  return path;
}

}  // namespace

std::vector<TunedEntry> EntriesFor(std::span<const Member> members,
                                   std::span<const Setting> settings, plan::Goal goal,
                                   const fs::path& root, const std::optional<Setting>& for_all) {
  std::vector<TunedEntry> entries;
  if (for_all) entries.push_back({.pattern = "*", .settings = SettingsText(*for_all, goal)});
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    if (member.source.empty()) continue;
    const bool is_covered = for_all && settings[i].IsSameAs(*for_all);
    entries.push_back({.source = member.source,
                       .pattern = PatternFor(member, root),
                       .comment = settings[i].comment,
                       .settings = is_covered ? "" : SettingsText(member, settings[i], goal),
                       .tuned_on = member.tuned_on});
  }
  return entries;
}

std::optional<Setting> StoredSetting(const Config& config, const Member& member, plan::Goal goal) {
  const std::optional<CompileSettings> entry = config.TunedFor(member.source, member.subject());
  if (!entry || entry->goal.value_or(goal) != goal) return std::nullopt;
  RecordedSteps steps = entry->plan ? entry->plan->steps : RecordedSteps();
  Setting setting = Setting::Of(
      entry->GivenPlan(), [&](std::string_view name) { return steps[std::string(name)]; },
      entry->fast_math.value_or(""));
  setting.flags = entry->flags;
  setting.is_verbatim = entry->is_verbatim;
  return setting.IsBaseline() ? std::nullopt : std::optional(setting);
}

bool IsSettledByHand(const Config& config, const Member& member) {
  if (config.FixesPasses(member.source, member.subject())) return true;
  const std::optional<CompileSettings> entry = config.TunedFor(member.source, member.subject());
  if (!entry) return false;
  // A search writes that key only for a plan that has the choice.
  const bool has_own_fast_math =
      entry->fast_math && !(entry->plan && !entry->fast_math->empty() &&
                            HasStep(entry->plan->plan, plan::kFastMathAction));
  return entry->suggests || entry->predictor || has_own_fast_math || !entry->llvm_options.empty();
}

}  // namespace passgym::driver
