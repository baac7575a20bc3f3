#include "driver/project/config_file.h"

#include <format>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "base/files.h"
#include "base/text.h"
#include "base/toml_field.h"
#include "base/toml_library.h"

namespace passgym::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBegin = "# BEGIN passgym project tune";
constexpr std::string_view kEnd = "# END passgym project tune";
constexpr size_t kListWidth = 100;

constexpr std::string_view kOpening =
    R"(# Read by passgym-cc and passgym-c++. Commit it with the sources.
format_version = {}

# Your own entries are kept, and [[file]] ranks above [[tuned]]:
#
# [[file]]
# pattern = "src/crypto/*.c"
# passes = "baseline"

)";

std::string PatternLine(const std::vector<std::string>& patterns) {
  return "pattern = " + (patterns.size() == 1 ? TomlText(patterns[0]) : TomlList(patterns)) + "\n";
}

std::string EntryText(const TunedEntry& entry) {
  std::string comment = entry.comment;
  std::ranges::replace_if(comment, [](char c) { return c < ' ' || c > '~'; }, '?');
  return std::format("{}[[tuned]]\n{}tuned_on = {}\n{}",
                     comment.empty() ? "" : "# " + comment + "\n", PatternLine({entry.pattern}),
                     TomlText(entry.tuned_on), entry.settings);
}

bool IsOurComment(std::string_view line) {
  return line.starts_with("# ") &&
         (line.substr(2).starts_with(kGainComment) || line.substr(2).starts_with(kFailureComment));
}

// What a person has remarked on a line that goes, as a line of its own.
std::string RemarkIn(const std::string& line) {
  if (IsOurComment(line) || line.find('#') == line.npos) return "";
  static const std::regex remark(R"((^|['"\],])\s*#)");
  std::smatch match;
  return std::regex_search(line, match, remark) ? "#" + match.suffix().str() + "\n" : "";
}

// An older launcher then says that it is too old, and not that it knows no such key.
std::string WithNewestVersion(std::string text, const fs::path& path) {
  const std::optional<base::TomlField> field =
      base::TomlField::Parse(text, path).Find("format_version");
  if (!field) return text;
  std::vector<std::string> lines = base::Split(text, '\n');
  std::string& line = lines.at(field->Line() - 1);
  line = std::regex_replace(line, std::regex(R"((=\s*)[+\w]+)"),
                            std::format("$01{}", kConfigFormatVersion),
                            std::regex_constants::format_first_only);
  return base::Join(lines, "\n");
}

}  // namespace

std::string TomlText(const std::string& text) {
  std::ostringstream stream;
  stream << toml::value(text);
  return stream.str();
}

std::string TomlList(const std::vector<std::string>& texts) {
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), TomlText);
  const std::string line = base::Join(items, ", ");
  return line.size() < kListWidth ? "[" + line + "]"
                                  : "[\n  " + base::Join(items, ",\n  ") + ",\n]";
}

ConfigFile::ConfigFile(const fs::path& path) : root_(SourceKey(path).parent_path()) {
  base::CheckWritable(path);
  if (fs::exists(path)) text_ = base::ReadFile(path, kMaxConfigBytes);
  std::string text = text_.value_or("");
  config_ = Config(text, path, root_);
  config_.Validate();
  if (base::Trim(base::WithoutByteOrderMark(text)).empty())
    text = std::format(kOpening, kConfigFormatVersion);
  if (text.find("\r\n") != text.npos) line_end_ = "\r\n";
  text = WithNewestVersion(std::move(text), path);
  if (text.ends_with('\n')) text.pop_back();
  lines_ = base::Split(text, '\n');
  for (std::string& line : lines_) {
    if (line.ends_with('\r')) line.pop_back();
  }
  const auto line_of = [&](std::string_view mark) -> size_t {
    const auto is_mark = [&](const std::string& line) {
      return base::Trim(base::WithoutByteOrderMark(line)).starts_with(mark);
    };
    return std::ranges::find_if(lines_, is_mark) - lines_.begin();
  };
  if (line_of(kBegin) == lines_.size() && line_of(kEnd) == lines_.size())
    base::Append(lines_,
                 {std::format("{}: a run replaces the entries of the files that it tunes.", kBegin),
                  "", std::string(kEnd)});
  begin_mark_ = line_of(kBegin);
  end_mark_ = line_of(kEnd);
  if (begin_mark_ > end_mark_ || end_mark_ == lines_.size()) {
    throw base::InputError(
        std::format("{}: it has only one of the lines '{}' and '{}', in that order", path.string(),
                    kBegin, kEnd));
  }
  FindTables(path);
}

void ConfigFile::FindTables(const fs::path& path) {
  const base::TomlField top = base::TomlField::Parse(base::Join(lines_, "\n"), path);
  const auto line_of = [](const base::TomlField& field) {
    return static_cast<size_t>(field.Line() - 1);
  };
  std::set<size_t> starts = {end_mark_};
  for (const char* kind : {"default", "tuned", "file", "function"}) {
    for (const base::TomlField& table : top.ItemsOf(kind)) starts.insert(line_of(table));
  }
  for (const base::TomlField& field : top.ItemsOf("tuned")) {
    const size_t begin = line_of(field);
    if (begin < begin_mark_ || begin > end_mark_) continue;
    const base::TomlField patterns = field.Require("pattern");
    Table table{.begin = begin - (IsOurComment(lines_[begin - 1]) ? 1 : 0),
                .end = *starts.upper_bound(begin),
                .patterns_begin = line_of(patterns)};
    while (base::Trim(lines_[table.end - 1]).empty() ||
           base::Trim(lines_[table.end - 1]).starts_with('#'))
      --table.end;
    table.patterns_end = table.end;
    for (const std::string& key : field.Keys()) {
      const size_t line = line_of(field.Require(key));
      if (line > table.patterns_begin) table.patterns_end = std::min(table.patterns_end, line);
    }
    for (const base::TomlField& pattern : patterns.Items())
      table.patterns.push_back(pattern.Text());
    tables_.push_back(std::move(table));
  }
}

std::string ConfigFile::With(std::span<const TunedEntry> entries) const {
  std::vector<std::string> lines = lines_;
  for (std::string& line : lines) line += '\n';
  std::set<std::string> replaced;
  for (const TunedEntry& entry : entries) replaced.insert(entry.pattern);
  std::vector<bool> is_gone;
  for (const Table& table : tables_) {
    std::vector<std::string> kept = table.patterns;
    std::erase_if(kept, [&](const std::string& pattern) { return replaced.contains(pattern); });
    is_gone.push_back(kept.empty());
    if (kept == table.patterns) continue;
    const auto [begin, end] = kept.empty() ? std::pair(table.begin, table.end)
                                           : std::pair(table.patterns_begin, table.patterns_end);
    for (size_t i = begin; i < end; ++i) lines[i] = RemarkIn(lines_[i]);
    if (!kept.empty()) lines[begin] += PatternLine(kept);
  }

  // Of the entries that match a file the last counts, so each new one follows all that match.
  std::string at_end;
  for (const TunedEntry& entry : entries) {
    if (entry.settings.empty()) continue;
    const auto matches = [&](const std::string& pattern) {
      return pattern == entry.pattern || (!entry.source.empty() && !replaced.contains(pattern) &&
                                          PatternMatches(pattern, entry.source, root_));
    };
    size_t after = tables_.size();
    while (after > 0 && std::ranges::none_of(tables_[after - 1].patterns, matches)) --after;
    if (after > 0) {
      const bool takes_its_place = is_gone[after - 1];
      is_gone[after - 1] = false;
      lines[tables_[after - 1].end - 1] += (takes_its_place ? "" : "\n") + EntryText(entry);
    } else if (entry.source.empty()) {
      // Before the first, and not right below the mark, where a person may have put a key.
      if (tables_.empty()) at_end.insert(0, EntryText(entry) + "\n");
      if (!tables_.empty()) lines[tables_[0].begin].insert(0, EntryText(entry) + "\n");
    } else {
      at_end += EntryText(entry) + "\n";
    }
  }
  lines[end_mark_].insert(0, at_end);
  return base::Join(base::Split(base::Join(lines, ""), '\n'), line_end_);
}

}  // namespace passgym::driver
