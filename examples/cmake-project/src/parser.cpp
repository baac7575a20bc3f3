#include "parser.h"

#include <stdexcept>

#include "scanner.h"

namespace {

struct Parser {
  Token token;
  Variables& variables;

  bool Take(char kind) {
    if (token.kind != kind) return false;
    token = scan(token.end);
    return true;
  }

  double Factor() {
    const Token first = token;
    if (Take('0')) return first.value;
    if (Take('-')) return -Factor();
    if (Take('a')) {
      const std::string name(first.begin, first.end);
      if (Take('=')) return variables[name] = Sum();
      if (variables.count(name) == 0) throw std::runtime_error(name + " has no value");
      return variables[name];
    }
    if (!Take('(')) throw std::runtime_error("a value is missing");
    const double value = Sum();
    if (!Take(')')) throw std::runtime_error("a ) is missing");
    return value;
  }

  double Product() {
    double value = Factor();
    while (token.kind == '*' || token.kind == '/')
      value = Take('*') ? value * Factor() : (Take('/'), value / Factor());
    return value;
  }

  double Sum() {
    double value = Product();
    while (token.kind == '+' || token.kind == '-')
      value = Take('+') ? value + Product() : (Take('-'), value - Product());
    return value;
  }
};

}  // namespace

double Evaluate(const char* line, Variables& variables) {
  Parser parser{scan(line), variables};
  const double value = parser.Sum();
  if (!parser.Take(0)) throw std::runtime_error(std::string("cannot read ") + parser.token.begin);
  return value;
}
