#include "service/api/function_list.h"

#include <format>
#include <sstream>

namespace passgym::service {

std::string SerializeFunctions(const FunctionList& functions) {
  std::string text;
  for (const auto& [name, facts] : functions) {
    text += std::format("{} {} {} {} {:d} {:d} {}", name, facts.digest.low, facts.digest.high,
                        facts.instructions, facts.suits_ipra, facts.suits_outliner, facts.loops);
    for (const auto& [callee, count] : facts.calls) text += std::format(" {} {}", callee, count);
    text += '\n';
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
        facts.suits_outliner >> facts.loops;
    for (std::string callee; words >> callee;) words >> facts.calls[callee];
  }
  return functions;
}

std::string SerializeFunctionCounts(const FunctionCounts& functions) {
  std::string bytes;
  for (const auto& [name, counts] : functions) {
    bytes.append(name + ' ').append(reinterpret_cast<const char*>(&counts), sizeof counts);
  }
  return bytes;
}

FunctionCounts ParseFunctionCounts(std::string_view bytes) {
  FunctionCounts functions;
  while (!bytes.empty()) {
    const size_t end = bytes.find(' ');
    CodeCounts& counts = functions[std::string(bytes.substr(0, end))];
    bytes.remove_prefix(end + 1 +
                        bytes.copy(reinterpret_cast<char*>(&counts), sizeof counts, end + 1));
  }
  return functions;
}

}  // namespace passgym::service
