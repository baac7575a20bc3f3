#include "datasets/manifest_writer.h"

#include <cmath>
#include <format>
#include <sstream>

#include "base/text.h"
#include "base/toml_library.h"
#include "datasets/manifest_limits.h"

namespace passgym::datasets {
namespace {

// Names and formulas hold nothing that TOML would escape.
std::string Quoted(std::string_view text) { return std::format("\"{}\"", text); }

std::string Number(double value) {
  return value == std::trunc(value) && std::abs(value) < 0x1p53 ? std::format("{:.0f}", value)
                                                                : std::format("{}", value);
}

std::string Value(const service::Formula& formula) {
  return formula.names().empty() ? Number(formula.Evaluate({})) : Quoted(formula.text());
}

std::string Row(const service::Argument& argument) {
  std::string row = "name = " + Quoted(argument.name);
  row +=
      argument.null ? ", null = true" : ", type = " + Quoted(service::TraitsOf(argument.type).name);
  if (argument.IsBuffer()) {
    std::vector<std::string> extents(argument.shape.size());
    std::ranges::transform(argument.shape, extents.begin(), Value);
    row += std::format(", shape = [{}], range = [{}, {}]{}", base::Join(extents, ", "),
                       Value(argument.low), Value(argument.high),
                       argument.output ? ", output = true" : "");
  }
  return row;
}

std::string Row(const service::Case& values) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : values) pairs.push_back(name + " = " + Number(value));
  return base::Join(pairs, ", ");
}

template <typename Item>
std::string List(std::string_view key, const std::vector<Item>& items) {
  if (items.empty()) return "";
  std::string text = std::format("{} = [\n", key);
  for (const Item& item : items) text += "  { " + Row(item) + " },\n";
  return text + "]\n";
}

}  // namespace

std::string ManifestText(const service::KernelCall& call) {
  std::string text = std::format("format_version = 1\nsources = [{}]\n\n[kernel]\nentry = {}\n",
                                 Quoted("kernel.c"), Quoted(call.entry));
  if (call.returns) text += "returns = " + Quoted(service::TraitsOf(*call.returns).name) + "\n";
  return text + List("args", call.arguments) + List("cases", call.cases) +
         List("check_cases", call.check_cases);
}

std::string ManifestText(const service::Program& program) {
  toml::array flags;
  if (service::LanguageOf(program.name) != program.language) {
    flags.push_back(program.language == service::Language::kC ? "-xc" : "-xc++");
  }
  flags.insert(flags.end(), program.flags.begin(), program.flags.end());
  std::ostringstream text;
  text << toml::table{{"format_version", kManifestFormatVersion},
                      {"sources", toml::array{program.name}},
                      {"flags", flags}}
       << '\n';
  return text.str();
}

}  // namespace passgym::datasets
