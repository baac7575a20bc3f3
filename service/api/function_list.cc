#include "service/api/function_list.h"

#include <format>
#include <iterator>
#include <sstream>

#include "service/support/text.h"

namespace passgym {

std::string SerializeFunctions(const FunctionList& functions) {
  std::string text;
  for (const auto& [name, facts] : functions) {
    text += std::format("{} {} {} {} {:d} {:d} {:d} {}\n", name, facts.digest.low,
                        facts.digest.high, facts.instructions, facts.suits_ipra,
                        facts.suits_outliner, facts.has_loop, Join(facts.callees, " "));
  }
  return text;
}

FunctionList ParseFunctions(const std::string& text) {
  FunctionList functions;
  std::istringstream lines(text);
  for (std::string name, line; lines >> name && std::getline(lines, line);) {
    FunctionFacts& facts = functions[name];
    std::istringstream words(line);
    words >> facts.digest.low >> facts.digest.high >> facts.instructions >> facts.suits_ipra >>
        facts.suits_outliner >> facts.has_loop;
    facts.callees.assign(std::istream_iterator<std::string>(words), {});
  }
  return functions;
}

}  // namespace passgym
