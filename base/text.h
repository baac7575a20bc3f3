#pragma once

#include <algorithm>
#include <format>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.h"

namespace passgym::base {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);
std::string_view WithoutByteOrderMark(std::string_view text);
std::vector<std::string> Split(std::string_view text, char separator);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);

// Such as "1 case" or "2 cases".
std::string Count(size_t count, std::string_view noun);

// A line for each row. Columns are aligned to the right, but for those that are `to_the_left`.
std::string InColumns(const std::vector<std::vector<std::string>>& rows,
                      const std::vector<bool>& to_the_left = {true});

// A command line that a POSIX shell reads back as exactly these words.
std::string ShellCommand(const std::vector<std::string>& words);

// The reverse, with nothing expanded. Throws InputError.
std::vector<std::string> ShellWords(std::string_view text);

// The line of a tool's output that says most about why it failed.
std::string FirstError(std::string_view output);

// Splits at white space, except inside double quotes or after a backslash. Clang prints command
// lines and dependency lists this way.
std::vector<std::string> SplitQuoted(std::string_view text);

// For the caches, which count bytes.
size_t HeapBytes(const std::vector<std::string>& strings);

void Append(std::vector<std::string>& words, const std::vector<std::string>& more);

// The `name` of every row of a table.
template <typename Table>
std::vector<std::string> Names(const Table& table) {
  std::vector<std::string> names;
  names.reserve(std::size(table));
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

// The row called `name`, in any letter case. `what` says what rows are, for the InputError.
template <typename Table>
const auto& FindByName(const Table& table, std::string_view name, std::string_view what) {
  const std::string wanted = Lowercase(name);
  const auto row = std::ranges::find_if(table, [&](const auto& row) { return row.name == wanted; });
  if (row != std::end(table)) return *row;
  throw InputError(
      std::format("unknown {} '{}'; choose from {}", what, name, Join(Names(table), ", ")));
}

}  // namespace passgym::base
