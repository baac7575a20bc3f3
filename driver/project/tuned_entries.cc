#include "driver/project/tuned_entries.h"

#include <format>

#include "base/json_text.h"
#include "base/text.h"
#include "service/api/pipeline.h"

namespace passgym {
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
    text += std::format("\n{}", Trim(passes.substr(0, end + 1)));
    passes.remove_prefix(end + 1);
  }
  return text.empty() ? std::string(passes) : std::format("{}\n{}", text, passes);
}

std::string SettingsText(const Choice& choice, Goal goal) {
  std::string text = std::format("objective = {}\n", TomlText(std::string(NameOf(goal))));
  if (!choice.flags.empty()) text += "flags = " + TomlList(choice.flags) + "\n";
  return std::format("{}{} = {}\n", text, choice.is_verbatim ? "opt_passes" : "passes",
                     TomlText(choice.passes.empty() ? "baseline" : Wrapped(choice.passes)));
}

// It matches this source alone, but TOML cannot tell apart the bytes of a name that is not UTF-8.
// One that CMake or Meson made for a target, as for a unity build,
// is matched in any build directory.
std::string PatternFor(const fs::path& source, const fs::path& root) {
  fs::path path = ".";
  for (const fs::path& part : source.lexically_relative(root)) {
    if (part == "CMakeFiles" || (part.extension() == ".p" && part != source.filename()))
      path = "**";
    std::string name;
    const bool is_utf8 = IsUtf8(part.string());
    for (const char c : part.string()) {
      if (std::string_view("*?[\\").find(c) != std::string_view::npos) name += '\\';
      name += is_utf8 || static_cast<signed char>(c) >= 0 ? std::string(1, c) : "[! -~]";
    }
    path /= name;
  }
  return path;
}

}  // namespace

std::vector<TunedEntry> EntriesFor(std::span<const Member> members, std::span<const Choice> choices,
                                   Goal goal, const fs::path& root,
                                   const std::optional<Choice>& for_all) {
  std::vector<TunedEntry> entries;
  if (for_all) entries.push_back({.pattern = "*", .settings = SettingsText(*for_all, goal)});
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    if (member.source.empty()) continue;
    const bool is_covered = for_all && choices[i].IsSameAs(*for_all);
    entries.push_back({.source = member.source,
                       .pattern = PatternFor(member.source, root),
                       .comment = choices[i].comment,
                       .settings = is_covered ? "" : SettingsText(choices[i], goal),
                       .tuned_on = member.tuned_on});
  }
  return entries;
}

std::optional<Choice> StoredChoice(const Config& config, const fs::path& source, Goal goal) {
  const std::optional<CompileSettings> settings = config.TunedFor(source);
  if (!settings || settings->goal.value_or(goal) != goal) return std::nullopt;
  const Choice choice{.passes = settings->NeedsPipeline()
                                    ? Join(SplitSteps(settings->passes.value_or("")), " ")
                                    : "",
                      .flags = settings->flags,
                      .is_verbatim = settings->is_verbatim && settings->NeedsPipeline()};
  return choice.IsBaseline() ? std::nullopt : std::optional(choice);
}

bool IsSettledByHand(const Config& config, const fs::path& source) {
  const std::optional<CompileSettings> tuned = config.TunedFor(source);
  return config.FixesPasses(source) ||
         (tuned && (tuned->suggests || tuned->fast_math || !tuned->llvm_options.empty()));
}

}  // namespace passgym
