#include "service/api/formula.h"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <format>
#include <functional>
#include <utility>

#include "base/errors.h"
#include "base/text.h"

namespace passgym::service {
namespace {

constexpr size_t kMaxLength = 200;  // Also bounds the recursion.

bool IsNamePart(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

class Reader {
 public:
  using Lookup = std::function<double(const std::string&)>;

  Reader(std::string_view text, Lookup lookup)
      : text_(text), rest_(text), lookup_(std::move(lookup)) {}

  double Whole() {
    if (text_.size() > kMaxLength) Refuse();
    const double value = Sum();
    if (!base::Trim(rest_).empty()) Refuse();
    return value;
  }

 private:
  bool Take(char sign) {
    rest_ = base::Trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  double Sum() {
    for (double value = Product();;) {
      if (Take('+')) {
        value += Product();
      } else if (Take('-')) {
        value -= Product();
      } else {
        return value;
      }
    }
  }

  double Product() {
    for (double value = Factor();;) {
      if (Take('*')) {
        value *= Factor();
      } else if (Take('/')) {
        value = std::trunc(value / Factor());
      } else {
        return value;
      }
    }
  }

  double Factor() {
    if (Take('-')) return -Factor();
    if (Take('(')) {
      const double value = Sum();
      if (!Take(')')) Refuse();
      return value;
    }
    if (rest_.empty() || !IsNamePart(rest_.front())) Refuse();
    double value = 0;
    const char* end = nullptr;
    if (std::isdigit(static_cast<unsigned char>(rest_.front())) != 0) {
      const auto [stop, error] = std::from_chars(rest_.begin(), rest_.end(), value);
      if (error != std::errc()) Refuse();
      end = stop;
    } else {
      end = std::ranges::find_if_not(rest_, IsNamePart);
      value = lookup_({rest_.begin(), end});
    }
    rest_ = {end, rest_.end()};
    return value;
  }

  [[noreturn]] void Refuse() const {
    throw base::InputError(std::format(
        "'{:.50}' is not a short formula of numbers, arguments, + - * / and parentheses", text_));
  }

  std::string_view text_;
  std::string_view rest_;
  Lookup lookup_;
};

}  // namespace

// Not std::format, whose stand-in for older libraries spells large numbers another way.
Formula::Formula(double constant) {
  std::array<char, 32> digits{};
  text_.assign(digits.data(), std::to_chars(digits.begin(), digits.end(), constant).ptr);
}

Formula::Formula(std::string text) : text_(std::move(text)) { names(); }

double Formula::Evaluate(const Case& values) const {
  return Reader(text_, [&](const std::string& name) { return values.at(name); }).Whole();
}

std::vector<std::string> Formula::names() const {
  std::vector<std::string> names;
  Reader(text_, [&](const std::string& name) {
    names.push_back(name);
    return 1;
  }).Whole();
  return names;
}

}  // namespace passgym::service
