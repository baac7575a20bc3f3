#include "driver/project/config_file.h"

#include <format>
#include <sstream>

#include "records/toml_library.h"
#include "service/support/files.h"
#include "service/support/text.h"

namespace passgym {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBegin = "# BEGIN passgym project tune";
constexpr std::string_view kEnd = "# END passgym project tune";
constexpr size_t kLineWidth = 100;

constexpr std::string_view kOpening =
    R"(# Read by passgym-cc and passgym-c++. Commit it with the sources.
format_version = {}

# Your own entries are kept, and [[file]] ranks above [[tuned]]:
#
# [[file]]
# pattern = "src/crypto/*.c"
# passes = "baseline"

)";

std::string Quoted(const std::string& text) {
  std::ostringstream stream;
  stream << toml::value(text);
  return stream.str();
}

std::string List(const std::vector<std::string>& texts) {
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), Quoted);
  const std::string line = Join(items, ", ");
  return line.size() < kLineWidth ? "[" + line + "]" : "[\n  " + Join(items, ",\n  ") + ",\n]";
}

// A line may end after any of these without a change of meaning: see SplitSteps.
std::string Wrapped(std::string_view passes) {
  std::string text;
  while (passes.size() > kLineWidth) {
    size_t end = passes.find_last_of(",; ", kLineWidth - 1);
    if (end == passes.npos) end = passes.find_first_of(",; ");
    if (end == passes.npos) break;
    text += std::format("\n{}", Trim(passes.substr(0, end + 1)));
    passes.remove_prefix(end + 1);
  }
  return text.empty() ? std::string(passes) : std::format("{}\n{}", text, passes);
}

size_t LineStarting(std::string_view mark, std::string_view text, size_t from) {
  const size_t first_line = text.size() - WithoutByteOrderMark(text).size();
  size_t at = text.find(mark, from);
  while (at != text.npos && at != first_line && text[at - 1] != '\n') at = text.find(mark, at + 1);
  return at;
}

std::string Comment(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "# " + text + "\n";
}

}  // namespace

ConfigFile::ConfigFile(const fs::path& path, Goal goal)
    : goal_(goal), root_(SourceKey(path).parent_path()) {
  CheckWritable(path);
  const std::string text = fs::exists(path) ? ReadFile(path, kMaxConfigBytes) : "";
  const size_t begin = LineStarting(kBegin, text, 0);
  const size_t end = LineStarting(kEnd, text, begin == text.npos ? 0 : begin);
  if ((begin == text.npos) != (end == text.npos)) {
    throw InputError(std::format("{}: it has only one of the lines '{}' and '{}', in that order",
                                 path.string(), kBegin, kEnd));
  }
  users_ = Config(text, path, root_);  // For its messages, with the right lines.
  before_ = text.substr(0, begin);
  if (end != text.npos) after_ = text.substr(std::min(text.find('\n', end), text.size() - 1) + 1);
  if (Trim(WithoutByteOrderMark(before_)).empty())
    before_ = std::format(kOpening, kConfigFormatVersion);
  if (!before_.ends_with('\n')) before_ += '\n';
  users_ = Config(before_ + after_, path, root_);
}

std::string ConfigFile::Entry(const std::vector<std::string>& patterns,
                              const Choice& choice) const {
  std::string text = choice.comment.empty() ? "\n" : "\n" + Comment(choice.comment);
  text += std::format("[[tuned]]\npattern = {}\nobjective = {}\n",
                      patterns.size() == 1 ? Quoted(patterns.front()) : List(patterns),
                      Quoted(std::string(NameOf(goal_))));
  if (!choice.flags.empty()) text += "flags = " + List(choice.flags) + "\n";
  return std::format("{}{} = {}\n", text, choice.is_verbatim ? "opt_passes" : "passes",
                     Quoted(choice.passes.empty() ? "baseline" : Wrapped(choice.passes)));
}

std::string ConfigFile::Text(std::span<const Member> members, std::span<const Choice> choices,
                             const std::optional<Choice>& for_all) const {
  std::vector<std::pair<const Choice*, std::vector<std::string>>> entries;
  if (for_all) entries.push_back({&*for_all, {"*"}});
  for (size_t i = 0; i < members.size(); ++i) {
    const Choice& choice = choices[i];
    if (members[i].source.empty() || (for_all && choice.IsSameAs(*for_all))) continue;
    auto entry = std::ranges::find_if(entries, [&](const auto& each) {
      return each.first->IsSameAs(choice) && each.first->comment == choice.comment;
    });
    if (entry == entries.end()) entry = entries.insert(entry, {&choice, {}});
    entry->second.push_back(PatternFor(members[i].source, root_));
  }
  std::string text = std::format("{}{}: each run rewrites these lines.\n", before_, kBegin);
  for (const auto& [choice, patterns] : entries) text += Entry(patterns, *choice);
  return std::format("{}\n{}\n{}", text, kEnd, after_);
}

}  // namespace passgym
