#include "driver/project/prefix_programs.h"

#include <algorithm>
#include <array>

#include "base/errors.h"

namespace passgym::driver {
namespace {

// A command follows the first kind. The others are the shell's own commands.
constexpr auto kLeadingKeywords = std::to_array<std::string_view>(
    {"!", "{", "do", "elif", "else", "exec", "if", "then", "time", "until", "while"});
constexpr auto kShellCommands = std::to_array<std::string_view>(
    {".", ":", "[", "case", "cd", "echo", "export", "for", "set", "test", "ulimit", "umask"});

[[noreturn]] void Refuse() {
  throw base::InputError(
      "the runner takes one program at a time, and it is not plain where they start in the "
      "command. "
      "Write {runner} ahead of each");
}

size_t EndOfWord(std::string_view text) {
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && quote != '\'') {
      ++i;
    } else if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (std::string_view(" \t\n;&|()").find(c) != text.npos &&
               (i == 0 || (text[i - 1] != '>' && text[i - 1] != '<'))) {
      return i;
    }
  }
  return text.size();
}

}  // namespace

std::string WithPrefixOnPrograms(const std::string& prefix, std::string_view command) {
  std::string text;
  bool is_first = true;
  for (bool at_start = true; !command.empty();) {
    const size_t end = EndOfWord(command);
    const std::string_view word = command.substr(0, std::max<size_t>(end, 1));
    command.remove_prefix(word.size());
    if (word.find('`') != word.npos || word.find("$(") != word.npos) Refuse();
    const size_t name_end = word.find_first_of("=/$'\"<>");
    if (end == 0) {
      if (word != " " && word != "\t") at_start = word != ")";
    } else if (at_start && std::ranges::count(kLeadingKeywords, word) == 0 &&
               (name_end == word.npos ||
                std::string_view("=<>").find(word[name_end]) == word.npos)) {
      at_start = false;
      const bool is_program = std::ranges::count(kShellCommands, word) == 0 &&
                              (is_first || word.find_first_of("/$") != word.npos);
      if (is_program) text += prefix + " ";
      is_first = is_first && !is_program;
    }
    text += word;
  }
  if (is_first) Refuse();
  return text;
}

}  // namespace passgym::driver
