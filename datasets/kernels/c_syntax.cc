#include "datasets/kernels/c_syntax.h"

#include <cctype>
#include <cstdlib>
#include <format>

namespace passgym::kernels {

using enum service::ScalarType;

std::string_view CType(service::ScalarType type) {
  switch (type) {
    case kI8:
      return "int8_t";
    case kU8:
      return "uint8_t";
    case kI16:
      return "int16_t";
    case kU16:
      return "uint16_t";
    case kI32:
      return "int32_t";
    case kU32:
      return "uint32_t";
    case kI64:
      return "int64_t";
    case kU64:
      return "uint64_t";
    case kF32:
      return "float";
    case kF64:
      return "double";
  }
  std::abort();
}

bool IsFloat(service::ScalarType type) { return service::TraitsOf(type).is_float; }

Numbers PickNumbers(base::Rng& rng) {
  static constexpr Numbers kFloats[] = {{kF32, kF32, -1, 1}, {kF64, kF64, -1, 1}};
  static constexpr Numbers kIntegers[] = {
      {kI8, kI32, -128, 127},  {kU8, kI32, 0, 255},         {kI16, kI32, -120, 120},
      {kI32, kI32, -100, 100}, {kI32, kI64, -10000, 10000}, {kI64, kI64, -10000, 10000},
  };
  return rng.Chance(0.55) ? rng.Pick(kFloats) : rng.Pick(kIntegers);
}

std::string Plus(const std::string& term, int offset) {
  if (offset == 0) return term;
  return std::format("{} {} {}", term, offset < 0 ? '-' : '+', std::abs(offset));
}

std::string Index(const Loop& loop, const Offsets& offsets) {
  return Plus(loop.var, offsets.contains(loop.var) ? offsets.at(loop.var) : 0);
}

bool Mentions(std::string_view text, std::string_view name) {
  const auto in_word = [&](size_t at) {
    return at < text.size() && (std::isalnum(text[at]) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if ((at == 0 || !in_word(at - 1)) && !in_word(at + name.size())) return true;
  }
  return false;
}

std::string Grouped(const std::string& expression) {
  return expression.find(' ') == std::string::npos ? expression : std::format("({})", expression);
}

std::string Array::At(const Offsets& offsets) const {
  std::vector<std::string> indices;
  indices.reserve(axes.size());
  for (const Loop& axis : axes) indices.push_back(Index(axis, offsets));
  return Element(indices);
}

std::string Array::Element(const std::vector<std::string>& indices) const {
  if (!flat) return std::format("{}[{}]", name, base::Join(indices, "]["));
  std::string index = indices[0];
  for (size_t d = 1; d < indices.size(); ++d) {
    const bool is_call = d == 1 && index.ends_with(')') && index.find('(') < index.find(' ');
    if (!is_call) index = Grouped(index);
    index += " * " + axes[d].end;
    if (indices[d] != "0") index += " + " + indices[d];
  }
  return std::format("{}[{}]", name, index);
}

std::string Array::Row() const {
  if (axes.size() == 1) return name;
  std::vector<std::string> indices;
  indices.reserve(axes.size());
  for (const Loop& axis : axes) indices.push_back(axis.var);
  indices.back() = "0";
  return "&" + Element(indices);
}

}  // namespace passgym::kernels
