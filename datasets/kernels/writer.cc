#include "datasets/kernels/writer.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace passgym::kernels {
namespace {

std::string Definition(const std::string& head, const std::vector<std::string>& parameters,
                       const std::string& body) {
  std::string list = base::Join(parameters, ", ");
  if (head.size() + list.size() > 96) {
    list = base::Join(parameters, ",\n" + std::string(head.size() + 1, ' '));
  }
  return std::format("{}({}) {{\n{}}}\n", head, list, body);
}

}  // namespace

Writer::Style Writer::PickStyle(base::Rng& rng, Indices indices) {
  using enum service::ScalarType;
  static constexpr std::pair<service::ScalarType, std::string_view> kIndexTypes[] = {
      {kI32, "int"},       {kI32, "int"},    {kI32, "int"},    {kI64, "int64_t"},
      {kI64, "ptrdiff_t"}, {kU64, "size_t"}, {kU64, "size_t"}, {kU32, "unsigned"},
  };
  constexpr size_t kSignedTypes = 5;
  const auto [type, name] = indices == Indices::kSigned
                                ? rng.Pick(std::span(kIndexTypes, kSignedTypes))
                                : rng.Pick(kIndexTypes);
  // Braces evaluate left to right, so the draws in them have a fixed order.
  return {type, name, rng.Chance(0.5), rng.Chance(0.7), rng.Pick(std::array{0.0, 0.0, 0.5, 1.0})};
}

Writer::Writer(base::Rng& rng, Style style) : rng_(rng), style_(style) {
  call_.entry = "kernel";
  call_.cases.resize(rng.Between(1, 3));
}

Loop Writer::Size(const std::string& name, const std::string& var, int value) {
  // Real sizes are often a multiple of the vector width, which leaves no remainder loop to run.
  if (rng_.Chance(0.3) && value > 16) value -= value % 8;
  if (rng_.Chance(style_.fixed_chance)) {
    std::string macro = name;
    for (char& letter : macro) letter = static_cast<char>(std::toupper(letter));
    macros_[macro] = value;
    return {var, "0", macro};
  }
  call_.arguments.push_back({.name = name, .type = style_.index_type, .shape = {}});
  parameters_[name] = std::format("{} {}", style_.index_name, name);
  for (service::Case& values : call_.cases) {
    values[name] = value;
    value -= value / 5;
  }
  return {var, "0", name};
}

void Writer::Scalar(const std::string& name, service::ScalarType type, double value) {
  call_.arguments.push_back({.name = name, .type = type, .shape = {}});
  parameters_[name] = std::format("{} {}", CType(type), name);
  for (service::Case& values : call_.cases) values[name] = value;
}

void Writer::Null(const std::string& name) {
  call_.arguments.push_back({.name = name, .shape = {}, .null = true});
  parameters_[name] = "void *" + name;
}

Array Writer::Input(const std::string& name, service::ScalarType type,
                    const std::vector<Loop>& axes, double low, double high) {
  return Buffer({name, type, {}, /*output=*/false, low, high}, axes);
}

Array Writer::Output(const std::string& name, service::ScalarType type,
                     const std::vector<Loop>& axes, double low, double high) {
  return Buffer({name, type, {}, /*output=*/true, low, high}, axes);
}

Array Writer::Buffer(service::Argument argument, const std::vector<Loop>& axes) {
  std::vector<std::string> sizes;
  for (const Loop& axis : axes) {
    const bool is_macro = !parameters_.contains(axis.end) && macros_.contains(axis.end);
    argument.shape.push_back(is_macro ? service::Formula(macros_[axis.end])
                                      : service::Formula(axis.end));
    sizes.push_back(axis.end);
  }
  const std::string_view qualifier = style_.restricted ? "restrict " : "";
  const std::string declarator =
      style_.flat ? std::format("*{}{}", qualifier, argument.name)
                  : std::format("{}[{}{}]", argument.name, qualifier, base::Join(sizes, "]["));
  parameters_[argument.name] =
      std::format("{}{} {}", argument.output ? "" : "const ", CType(argument.type), declarator);
  Array array{argument.name, argument.type, axes, style_.flat};
  call_.arguments.push_back(std::move(argument));
  return array;
}

void Writer::Append(std::string_view text) {
  const size_t indent = 2 * function_.scopes.size();
  function_.text.append(indent, ' ');
  for (const char letter : text) {
    function_.text += letter;
    if (letter == '\n') function_.text.append(indent + 4, ' ');
  }
  function_.text += '\n';
}

void Writer::Lines(std::initializer_list<std::string_view> lines) {
  for (const std::string_view line : lines) {
    if (line.starts_with('}')) function_.scopes.pop_back();
    Append(line);
    if (line.ends_with('{')) function_.scopes.emplace_back();
  }
}

void Writer::Else(const std::string& condition) {
  function_.scopes.pop_back();
  Open("}} else{}", condition.empty() ? "" : std::format(" if ({})", condition));
}

void Writer::Close() {
  function_.scopes.pop_back();
  Append("}");
}

void Writer::For(const std::vector<Loop>& loops, const Body& body) {
  for (const Loop& loop : loops) {
    Open("for ({0} {1} = {2}; {3} < {4}; {1}++)", style_.index_name, loop.var, loop.begin,
         Plus(loop.var, loop.margin), loop.end);
  }
  body();
  for (size_t open = loops.size(); open > 0; --open) Close();
}

void Writer::Nest(std::vector<Loop> loops, Schedule schedule, const LoopBody& body) {
  const size_t tiled = schedule.tile > 0 ? std::min<size_t>(loops.size(), 3) : 0;
  for (Loop& loop : std::span(loops).last(tiled)) {
    const std::string start = loop.var + "_start";
    const std::string end = loop.var + "_end";
    Open("for ({0} {1} = {2}; {3} < {4}; {1} += {5})", style_.index_name, start, loop.begin,
         Plus(start, loop.margin), loop.end, schedule.tile);
    Line("const {0} {1} = {2} < {3} ? {2} : {3};", style_.index_name, end,
         Plus(start, schedule.tile), Plus(loop.end, -loop.margin));
    loop = {loop.var, start, end};
  }
  const Loop inner = loops.back();
  loops.pop_back();
  For(loops, [&] {
    Strided(inner, schedule.unroll, [&](int count) {
      for (int lane = 0; lane < count; ++lane) body({{inner.var, lane}});
    });
  });
  for (size_t open = tiled; open > 0; --open) Close();
}

void Writer::Strided(const Loop& loop, int step, const std::function<void(int)>& body) {
  if (step == 1) {
    For({loop}, [&] { body(1); });
    return;
  }
  const bool is_new = function_.scopes.back().insert(loop.var).second;
  Line("{}{} = {};", is_new ? std::format("{} ", style_.index_name) : "", loop.var, loop.begin);
  Open("for (; {} <= {}; {} += {})", Plus(loop.var, loop.margin + step), loop.end, loop.var, step);
  body(step);
  Close();
  Open("for (; {} < {}; {}++)", Plus(loop.var, loop.margin), loop.end, loop.var);
  body(1);
  Close();
}

std::string Writer::Capture(const Body& body) {
  Function outer = std::exchange(function_, {});
  body();
  return std::exchange(function_, std::move(outer)).text;
}

void Writer::Declare(const std::string& text) {
  if (declared_.insert(text).second) helpers_ += text + "\n\n";
}

void Writer::Helper(const std::string& signature, const Body& body) {
  if (!declared_.insert(signature).second) return;
  const std::string text = Capture(body);
  helpers_ += std::format("static {} {{\n{}}}\n\n", signature, text);
}

std::vector<std::string> Writer::Subroutine(const std::string& name, const Body& body) {
  const std::string text = Capture(body);
  // A size can be needed only by the declaration of an array, as in a[n][m].
  std::string used = text;
  for (const auto& [argument, declaration] : parameters_) {
    if (Mentions(text, argument)) used += " " + declaration;
  }
  std::vector<std::string> names;
  std::vector<std::string> parameters;
  for (const service::Argument& argument : call_.arguments) {
    if (!Mentions(used, argument.name)) continue;
    names.push_back(argument.name);
    parameters.push_back(parameters_[argument.name]);
  }
  helpers_ += Definition("static void " + name, parameters, text) + "\n";
  return names;
}

void Writer::MaybeOutline(const std::string& name, const Body& body) {
  if (rng_.Chance(0.3)) {
    Line("{}({});", name, base::Join(Subroutine(name, body), ", "));
  } else {
    body();
  }
}

void Writer::Return(service::ScalarType type, const std::string& value) {
  call_.returns = type;
  Line("return {};", value);
}

datasets::Kernel Writer::Finish(const std::string& comment) {
  std::string source = std::format("// {}\n#include <stddef.h>\n#include <stdint.h>\n\n", comment);
  for (const auto& [name, value] : macros_) source += std::format("#define {} {}\n", name, value);
  if (!macros_.empty()) source += '\n';
  std::vector<std::string> parameters;
  parameters.reserve(call_.arguments.size());
  for (const service::Argument& argument : call_.arguments)
    parameters.push_back(parameters_[argument.name]);
  const std::string_view returns = call_.returns ? CType(*call_.returns) : "void";
  source += helpers_;
  source += Definition(std::format("{} {}", returns, call_.entry), parameters, function_.text);
  // Cases coincide when every size is fixed or tiny.
  call_.cases.erase(std::unique(call_.cases.begin(), call_.cases.end()), call_.cases.end());
  return {std::move(source), std::move(call_)};
}

}  // namespace passgym::kernels
