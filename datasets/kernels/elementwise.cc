// Fused elementwise maps as array-language compilers emit them: one flat loop, indices recovered by
// division, and a temporary for every operation.
#include <algorithm>
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

// Integers are unsigned and wrap. Floats are kept finite by tracking a bound on their magnitude.
class Expression {
 public:
  Expression(Writer& w, base::Rng& rng, service::ScalarType type) : w_(w), rng_(rng), type_(type) {}

  void Define(const std::string& text, double bound) {
    values_.push_back({std::format("t{}", values_.size()), bound});
    unused_.push_back(values_.size() - 1);
    w_.Line("const {} {} = {};", CType(type_), values_.back().name, text);
  }

  // Combines two different values, unused ones first. There are at least two.
  void Step() {
    const size_t first = TakeUnused();
    size_t second = (first + 1 + rng_.Below(values_.size() - 1)) % values_.size();
    if (!unused_.empty() && rng_.Chance(0.6)) second = TakeUnused();
    if (IsFloat(type_)) {
      FloatStep(values_[first], values_[second]);
    } else {
      IntegerStep(values_[first].name, values_[second].name);
    }
  }

  // The name of a value that depends on every one so far.
  std::string Result() {
    while (unused_.size() > 1) Step();
    return values_.back().name;
  }

 private:
  struct Value {
    std::string name;
    double bound;
  };

  size_t TakeUnused() {
    const size_t index = rng_.Pick(unused_);
    std::erase(unused_, index);
    return index;
  }

  void FloatStep(Value left, Value right) {
    const auto [a, a_bound] = std::move(left);
    const auto [b, b_bound] = std::move(right);
    const double larger = std::max(a_bound, b_bound);
    const std::string constant =
        std::format("0.{}{}", rng_.Between(11, 99), type_ == service::ScalarType::kF32 ? "f" : "");
    switch (rng_.Between(larger > 1e4 ? 3 : 0, 9)) {
      case 0:
      case 1:
        return Define(std::format("{} * {}", a, b), a_bound * b_bound);
      case 2:
        return Define(std::format("{0} / (1 + {1} * {1})", a, b), a_bound);
      case 3:
      case 4:
        return Define(std::format("{} + {}", a, b), a_bound + b_bound);
      case 5:
        return Define(std::format("{} - {} * {}", a, constant, b), a_bound + b_bound);
      case 6:
        return Define(std::format("{0} > {1} ? {0} : {1}", a, b), larger);
      case 7:
        return Define(std::format("{0} < {1} ? {0} : {1}", a, b), larger);
      case 8:
        return Define(std::format("{0} > 0 ? {1} : {2} * {0}", a, b, constant), larger);
      default:
        return Define(std::format("({0} < 0 ? -{0} : {0}) + {1}", a, b), a_bound + b_bound);
    }
  }

  void IntegerStep(const std::string& a, const std::string& b) {
    static constexpr std::string_view kForms[] = {"{0} + {1}",
                                                  "{0} - {1}",
                                                  "{0} * {2}u + {1}",
                                                  "{0} ^ ({1} >> {2})",
                                                  "({0} << {2}) | {1}",
                                                  "{0} / {2}u + {1}",
                                                  "{0} > {1} ? {0} : {1}",
                                                  "{0} > {1} ? {0} - {1} : {1} - {0}",
                                                  "({0} & {2}) ? {1} : ~{0}"};
    const int constant = rng_.Between(2, 7);
    Define(std::vformat(rng_.Pick(kForms), std::make_format_args(a, b, constant)), 0);
  }

  Writer& w_;
  base::Rng& rng_;
  service::ScalarType type_;
  std::vector<Value> values_;
  std::vector<size_t> unused_;
};

}  // namespace

datasets::Kernel GenerateElementwise(base::Rng& rng) {
  using enum service::ScalarType;
  Writer::Style style = Writer::PickStyle(rng);
  style.flat = true;
  Writer w(rng, style);
  const service::ScalarType type = rng.Pick(std::array{kF32, kF32, kF32, kF64, kF64, kU32, kU64});
  const double low = IsFloat(type) ? -1 : 0;
  const double high = IsFloat(type) ? 1 : 60'000;
  const int width = rng.Between(3, 70);
  const Loop row = w.Size("rows", "row", rng.Between(3000, 7000) / width);
  const Loop col = w.Size("cols", "col", width);

  std::vector<std::string> loads = {"in0[flat]"};
  w.Input("in0", type, {row, col}, low, high);
  const std::pair<std::vector<Loop>, std::string> views[] = {
      {{row, col}, "flat"},
      {{row, col}, "flat"},
      {{row}, "row"},
      {{col}, "col"},
      {{col, row}, std::format("col * {} + row", row.end)},
      {{row, col}, std::format("row * {0} + ({0} - 1 - col)", col.end)},
      {{row, col}, "size - 1 - flat"},
  };
  std::string indices;
  for (int count = rng.Between(1, 4); count > 0; --count) {
    const auto [axes, index] = rng.Pick(views);
    const Array in = w.Input(std::format("in{}", loads.size()), type, axes, low, high);
    loads.push_back(std::format("{}[{}]", in.name, index));
    indices += index + " ";
  }
  if (IsFloat(type) && rng.Chance(0.3)) {
    w.Scalar("alpha", type, 0.75);
    loads.emplace_back("alpha");
  }
  const int outputs = rng.Pick(std::array{1, 1, 2, 3});
  for (int o = 0; o < outputs; ++o) w.Output(std::format("out{}", o), type, {row, col}, low, high);

  w.MaybeOutline("fused_map", [&] {
    w.Line("const {} size = {} * {};", w.index_type(), row.end, col.end);
    const int tile = rng.Pick(std::array{0, 0, 0, 16, 256});
    w.Nest({{"flat", "0", "size"}}, {.tile = tile}, [&](const Offsets&) {
      if (Mentions(indices, "row")) w.Line("const {} row = flat / {};", w.index_type(), col.end);
      if (Mentions(indices, "col")) w.Line("const {} col = flat % {};", w.index_type(), col.end);
      Expression expression(w, rng, type);
      for (const std::string& load : loads) expression.Define(load, 1);
      for (int o = 0; o < outputs; ++o) {
        for (int steps = rng.Between(3, 16 / outputs); steps > 0; --steps) expression.Step();
        w.Line("out{}[flat] = {};", o, expression.Result());
      }
    });
  });
  return w.Finish(std::format("A fused map of {} operands.", loads.size()));
}

}  // namespace passgym::kernels
