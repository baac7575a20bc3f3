#include "service/client/text_difference.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <vector>

#include "service/api/tolerance.h"

namespace passgym::service {
namespace {

constexpr size_t kContext = 40;

struct Number {
  double value;
  bool is_whole;  // As it is written.
};

// A line with its numbers taken out, and its spaces, which pad them.
struct Skeleton {
  std::string words;
  std::vector<Number> numbers;
};

Skeleton SkeletonOf(std::string_view line) {
  Skeleton skeleton;
  for (const char* at = line.begin(); at != line.end();) {
    double value = 0;
    const auto [end, error] = std::from_chars(at, line.end(), value);
    if (error == std::errc() && std::isfinite(value)) {
      skeleton.numbers.push_back(
          {value, std::string_view(at, end).find_first_of(".eE") == line.npos});
      skeleton.words += '0';
      // A double cannot tell long whole numbers apart.
      if (skeleton.numbers.back().is_whole && std::abs(value) >= 0x1p53)
        skeleton.words.append(at, end);
      at = end;
    } else if (const char letter = *at++; letter != ' ') {
      skeleton.words += letter;
    }
  }
  return skeleton;
}

bool AreClose(std::string_view got_line, std::string_view wanted_line, double tolerance) {
  const Skeleton got = SkeletonOf(got_line);
  const Skeleton wanted = SkeletonOf(wanted_line);
  double largest = 0;
  for (const Number& number : wanted.numbers) {
    if (!number.is_whole) largest = std::max(largest, std::abs(number.value));
  }
  const auto is_close = [&](const Number& a, const Number& b) {
    return IsClose(a.value, b.value, a.is_whole && b.is_whole ? 0 : tolerance * largest);
  };
  return got.words == wanted.words && std::ranges::equal(got.numbers, wanted.numbers, is_close);
}

// With its newline, so that a missing one is a difference.
std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

std::string Quoted(std::string_view line, size_t around) {
  if (line.empty()) return "nothing";
  std::string text(line.substr(around - std::min(around, kContext), 2 * kContext));
  if (text.ends_with('\n')) text.pop_back();
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return "'" + text + "'";
}

}  // namespace

std::string TextDifference(std::string_view got, std::string_view wanted,
                           std::optional<double> tolerance) {
  if (got == wanted) return "";
  for (int number = 1; !got.empty() || !wanted.empty(); ++number) {
    const std::string_view ours = TakeLine(got);
    const std::string_view theirs = TakeLine(wanted);
    if (ours == theirs || (tolerance && AreClose(ours, theirs, *tolerance))) continue;
    const size_t column = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
    return std::format("has {} on line {}, but the baseline's has {}", Quoted(ours, column), number,
                       Quoted(theirs, column));
  }
  return "";
}

}  // namespace passgym::service
