#include "tools/track/wrappers.h"

#include <format>
#include <ranges>

#include "base/text.h"

namespace passgym::track {
namespace {

constexpr std::string_view kWrapperPrefix = "passgym_wrapper_";

// Without `flatten` a large function would be measured as a jump to it, and without `no_icf` gcc
// would turn one of two equal wrappers into a jump to the other.
constexpr std::string_view kPreamble = R"(
#if __has_attribute(no_icf)
#define PASSGYM_WRAPPER __attribute__((flatten, no_icf))
#else
#define PASSGYM_WRAPPER __attribute__((flatten))
#endif
)";

// Clang stops at the first error in a function that it has to emit. It puts off those that are only
// referred to, and then reports the errors of all.
std::string Keeper(size_t index) {
  return std::format("void *passgym_keep_{1} = (void *){0}{1};", kWrapperPrefix, index);
}

std::string InC(const Wrapper& wrapper, size_t index, bool is_strict) {
  const Declaration& callee = *wrapper.declaration;
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const Declaration::Parameter& parameter : callee.parameters) {
    const auto constant = wrapper.constants.find(arguments.size());
    const bool is_constant = constant != wrapper.constants.end();
    arguments.push_back(is_constant ? std::to_string(constant->second) : parameter.name);
    if (!is_constant)
      parameters.push_back(std::format("__typeof__({}) {}", parameter.type, parameter.name));
  }
  const std::string list = base::Join(arguments, ", ");
  // C would take a function that this compiler's header lacks for one that is defined elsewhere.
  const std::string demand =
      is_strict ? std::format("if (0) (void)({})({});", callee.name, list)
                : std::format("\n#if !defined({0}) && !__has_builtin({0})\n(void){0};\n#endif\n",
                              callee.name);
  return std::format("static PASSGYM_WRAPPER __typeof__({}) {}{}({}) {{ {} {}{}({}); }} {}",
                     callee.result, kWrapperPrefix, index,
                     parameters.empty() ? "void" : base::Join(parameters, ", "), demand,
                     callee.result == "void" ? "" : "return ", callee.name, list, Keeper(index));
}

// The types are named in a struct that stands where the header spelled them.
std::string InCxx(const Wrapper& wrapper, size_t index, bool is_strict) {
  const Declaration& callee = *wrapper.declaration;
  const std::string scope = std::format("passgym_types_{}", index);
  std::string types = callee.result.empty() ? "" : std::format("using R = {}; ", callee.result);
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  if (!callee.self.empty()) parameters.push_back(callee.self + " passgym_self");
  for (const Declaration::Parameter& parameter : callee.parameters) {
    const size_t position = arguments.size();
    const std::string type = std::format("{}::passgym_{}_t", scope, position);
    types += std::format("using passgym_{}_t = {}; ", position, parameter.type);
    if (wrapper.constants.contains(position)) {
      arguments.push_back(std::format("static_cast<{}>({})", type, wrapper.constants.at(position)));
    } else {
      parameters.push_back(std::format("{} {}", type, parameter.name));
      arguments.push_back(std::format("static_cast<{}&&>({})", type, parameter.name));
    }
  }
  std::string name = callee.name;
  if (!callee.self.empty()) {
    name = std::format("static_cast<{}>(passgym_self).{}", callee.self, name);
  } else if (!callee.owner.empty()) {
    name = callee.owner + "::" + name;
  }
  const std::string list = base::Join(arguments, ", ");
  is_strict = is_strict && callee.owner.empty() && !callee.is_friend;
  std::string text = std::format(
      R"(struct {}{} {{ {}}}; extern "C" inline PASSGYM_WRAPPER {} {}{}({}) {{ {}return {}({}); }} {})",
      scope, callee.type_scope.empty() ? "" : " : " + callee.type_scope, types,
      callee.result.empty() ? "decltype(auto)" : scope + "::R", kWrapperPrefix, index,
      base::Join(parameters, ", "),
      is_strict ? std::format("if (0) (void)({})({}); ", name, list) : "", name, list,
      Keeper(index));
  for (const std::string& space : std::views::reverse(callee.namespaces))
    text = std::format("namespace {} {{ {} }}", space, text);
  return text;
}

}  // namespace

std::string Wrapper::ConstantsText() const {
  std::vector<std::string> words;
  words.reserve(constants.size());
  for (const auto& [position, value] : constants)
    words.push_back(std::format("{}={}", declaration->parameters[position].name, value));
  return base::Join(words, ", ");
}

Salvage WrapperBench::Compile(const std::vector<Wrapper>& wrappers, bool is_strict) const {
  std::string text = IncludeLine(header) + std::string(kPreamble);
  std::vector<Piece> pieces;
  for (const Wrapper& wrapper : wrappers) {
    const size_t begin = text.size();
    text += (program.language == service::Language::kCxx ? InCxx : InC)(wrapper, pieces.size(),
                                                                        is_strict);
    pieces.push_back({begin, text.size()});
    text += '\n';
  }
  Salvage salvage = CompileWhatCompiles(compiler, program, text, pieces, limits);
  for (auto& [index, error] : salvage.broken) {
    if (const size_t start = error.find("error: "); start != std::string::npos)
      error.erase(0, start);
  }
  return salvage;
}

std::optional<size_t> WrapperIndex(const std::string& function) {
  if (!function.starts_with(kWrapperPrefix) ||
      function.find_first_not_of("0123456789", kWrapperPrefix.size()) != std::string::npos)
    return std::nullopt;
  return std::stoul(function.substr(kWrapperPrefix.size()));
}

}  // namespace passgym::track
