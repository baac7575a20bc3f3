// The values a kernel is written with (types, loops, arrays) and how C spells them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/rng.h"
#include "base/text.h"
#include "service/api/kernel_call.h"

namespace passgym::kernels {

std::string_view CType(service::ScalarType type);
bool IsFloat(service::ScalarType type);

// An element type, the range of its values, and a type to add them up in. `sum` holds 30,000
// products of two elements, or of two differences of elements.
struct Numbers {
  service::ScalarType element;
  service::ScalarType sum;
  double low;
  double high;
};

Numbers PickNumbers(base::Rng& rng);

// `var` runs from `begin` up to, but not including, `end - margin`.
struct Loop {
  std::string var;
  std::string begin;
  std::string end;
  int margin = 0;  // Apart from `end`, because an unsigned `end - margin` could wrap.
};

// How far each loop variable is from its current value; zero where absent.
using Offsets = std::map<std::string, int>;

// "i", "i + 2" or "i - 2".
std::string Plus(const std::string& term, int offset);
std::string Index(const Loop& loop, const Offsets& offsets);

// Whether `name` occurs in `text` as a whole identifier.
bool Mentions(std::string_view text, std::string_view name);
// In parentheses, unless it is a single term.
std::string Grouped(const std::string& expression);

// A row-major buffer.
struct Array {
  std::string name;
  service::ScalarType type = service::ScalarType::kF32;
  std::vector<Loop> axes;  // The loop that runs over each dimension.
  bool flat = true;        // a[i * n + j], not a[i][j].

  // The element that the loops have reached.
  std::string At(const Offsets& offsets = {}) const;
  std::string Element(const std::vector<std::string>& indices) const;
  // A pointer to the start of the row that the loops have reached.
  std::string Row() const;
};

}  // namespace passgym::kernels
