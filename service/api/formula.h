// Arithmetic on a kernel's scalar arguments, such as "n * (m + 2)".
#pragma once

#include <map>
#include <string>
#include <vector>

namespace passgym::service {

// The value of every scalar argument, by name.
using Case = std::map<std::string, double>;

class Formula {
 public:
  Formula(double constant = 0);  // NOLINT(google-explicit-constructor)

  // Numbers, names, + - * / and parentheses. Division rounds towards zero. Throws InputError.
  explicit Formula(std::string text);

  // `values` has every one of names().
  double Evaluate(const Case& values) const;

  std::vector<std::string> names() const;
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace passgym::service
