// Sparse products, gathers and scatters: one array holds indices into another.
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

// A dimension that is reached through stored indices.
class Indirect {
 public:
  Indirect(Writer& w, base::Rng& rng) : w_(w), guard_(static_cast<Guard>(rng.Between(0, 3))) {
    using enum service::ScalarType;
    type_ = rng.Pick(std::array{kU16, kI32, kI32, kU32, kI64});
    const int size = guard_ == kMask ? 64 << rng.Between(0, 3) : rng.Between(40, 600);
    axis_ = guard_ == kNone || guard_ == kMask ? Loop{"t", "0", std::to_string(size)}
                                               : w.Size("extent", "t", size);
    highest_ = guard_ == kNone ? size - 1 : size + size / 4;
  }

  const Loop& axis() const { return axis_; }
  Array Indices(const std::vector<Loop>& axes) {
    return w_.Input("indices", type_, axes, 0, highest_);
  }

  // A stored index, brought into range.
  std::string Safe(const std::string& stored) {
    if (guard_ == kNone) return stored;
    if (guard_ == kMask) return std::format("{} & {}", stored, std::stoi(axis_.end) - 1);
    w_.Helper(std::format("{0} in_range({0} index, {0} size)", w_.index_type()), [&] {
      w_.Line("return {};", guard_ == kWrap ? "index % size" : "index < size ? index : size - 1");
    });
    return std::format("in_range({}, {})", stored, axis_.end);
  }

 private:
  enum Guard { kNone, kMask, kWrap, kClamp };

  Writer& w_;
  Guard guard_;
  service::ScalarType type_;
  Loop axis_;
  int highest_;
};

// The right operand is a vector or a narrow matrix.
void WriteProduct(Writer& w, base::Rng& rng, const Numbers& n, Indirect& column, bool compressed) {
  const int per_row = rng.Between(3, 16);
  const int dense = rng.Chance(0.35) ? rng.Between(3, 20) : 1;
  const int rows = rng.Between(6000, 14'000) / (per_row * (1 + dense / 3));
  const Loop i = w.Size("rows", "i", rows);
  Loop k = w.Size(compressed ? "entries" : "width", "k", compressed ? rows * per_row : per_row);
  std::vector<Loop> across;
  if (dense > 1) across.push_back(w.Size("features", "j", dense));
  std::vector<Loop> stored = {k};
  if (!compressed) stored.insert(stored.begin() + rng.Between(0, 1), i);
  if (compressed) w.Input("lengths", service::ScalarType::kU8, {i}, 0, 2 * per_row);
  const Array indices = column.Indices(stored);
  const Array values = w.Input("values", n.element, stored, n.low, n.high);
  const auto with_features = [&](const Loop& first) {
    return across.empty() ? std::vector{first} : std::vector{first, across[0]};
  };
  const Array x = w.Input("x", n.element, with_features(column.axis()), n.low, n.high);
  const Array y = w.Output("y", n.sum, with_features(i), n.low, n.high);
  const int unroll = rng.Pick(std::array{1, 1, 2, 4});
  const bool local_sum = rng.Chance(0.6);
  w.MaybeOutline("multiply", [&] {
    if (compressed) w.Line("{} end = 0;", w.index_type());
    w.For({i}, [&] {
      if (compressed) {
        w.Line("const {} begin = end;", w.index_type());
        w.Lines({"end += lengths[i];"});
        w.Line("if (end > {0}) end = {0};", k.end);
        k = {"k", "begin", "end"};
      }
      const auto add = [&](const Offsets& at, const std::string& sum) {
        std::vector<std::string> from = {column.Safe(indices.At(at))};
        if (!across.empty()) from.push_back(Index(across[0], at));
        w.Line("{} += {} * {};", sum, values.At(at), x.Element(from));
      };
      if (!local_sum) {
        w.Nest(with_features(k), {.unroll = unroll}, [&](const Offsets& at) { add(at, y.At(at)); });
        return;
      }
      w.For(across, [&] {
        w.Line("{} sum = 0;", CType(n.sum));
        w.Nest({k}, {.unroll = unroll}, [&](const Offsets& at) { add(at, "sum"); });
        w.Line("{} = sum;", y.At());
      });
    });
  });
}

void WriteMove(Writer& w, base::Rng& rng, const Numbers& n, Indirect& slot, bool scatter) {
  const int width = rng.Chance(0.4) ? rng.Between(2, 24) : 1;
  std::vector<Loop> loops = {w.Size("n", "i", rng.Between(5000, 12'000) / (1 + width / 3))};
  std::vector<Loop> table_axes = {slot.axis()};
  if (width > 1) {
    loops.push_back(w.Size("features", "j", width));
    table_axes.push_back(loops.back());
  }
  const Array indices = slot.Indices({loops[0]});
  const Array in = w.Input("in", n.element, scatter ? loops : table_axes, n.low, n.high);
  const Array out = w.Output("out", n.sum, scatter ? table_axes : loops, n.low, n.high);
  const bool masked = rng.Chance(0.3);
  if (masked) w.Input("mask", service::ScalarType::kU8, {loops[0]}, 0, 4);
  const std::string_view form = rng.Pick(std::array<std::string_view, 4>{
      "{0} = {1};", "{0} += {1};", "{0} += {1} * {1};", "if ({1} > {0})\n{0} = {1};"});
  const int unroll = rng.Pick(std::array{1, 1, 2, 4});
  w.MaybeOutline(scatter ? "scatter" : "gather", [&] {
    w.Nest(loops, {.unroll = unroll}, [&](const Offsets& at) {
      std::vector<std::string> place = {slot.Safe(indices.At(at))};
      if (width > 1) place.push_back(Index(loops[1], at));
      const std::string to = scatter ? out.Element(place) : out.At(at);
      const std::string from = scatter ? in.At(at) : in.Element(place);
      if (masked) w.Open("if (mask[{}])", Index(loops[0], at));
      w.Line("{}", std::vformat(form, std::make_format_args(to, from)));
      if (masked) w.Close();
    });
  });
}

}  // namespace

datasets::Kernel GenerateSparse(base::Rng& rng) {
  Writer w(rng);
  const Numbers numbers = PickNumbers(rng);
  Indirect indirect(w, rng);
  if (rng.Chance(0.55)) {
    const bool compressed = rng.Chance(0.5);
    WriteProduct(w, rng, numbers, indirect, compressed);
    return w.Finish(
        std::format("A sparse product, with {} rows.", compressed ? "compressed" : "padded"));
  }
  const bool scatter = rng.Chance(0.5);
  WriteMove(w, rng, numbers, indirect, scatter);
  return w.Finish(scatter ? "A scatter." : "A gather.");
}

}  // namespace passgym::kernels
