// Convolutions. The layer, the treatment of its edges and the schedule are drawn independently.
#include <algorithm>
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

enum class Edge { kValid, kZero, kClamp };

struct Convolution {
  Array in, weights, out;
  std::vector<Loop> outer;  // Over the output.
  std::vector<Loop> inner;  // Summed over. The tap of axis y is called ky.
  Edge edge = Edge::kValid;
  int taps = 3;
  int dilation = 1;
};

// Adds the product that the loops have reached to `sum`.
void WriteTap(Writer& w, const Convolution& c, const Offsets& at, const std::string& sum) {
  std::vector<std::string> indices;
  std::vector<std::string> inside;
  for (const Loop& axis : c.in.axes) {
    std::string index = Index(axis, at);
    const auto tap = std::ranges::find(c.inner, "k" + axis.var, &Loop::var);
    if (tap != c.inner.end()) {
      index += c.dilation == 1 ? " + " + Index(*tap, at)
                               : std::format(" + {} * {}", c.dilation, Grouped(Index(*tap, at)));
      if (c.edge != Edge::kValid) index = Plus(index, -(c.taps / 2) * c.dilation);
      inside.push_back(std::format("{0} >= 0 && {0} < {1}", index, axis.end));
      if (c.edge == Edge::kClamp) {
        w.Helper(std::format("{0} clamp({0} index, {0} size)", w.index_type()),
                 [&] { w.Line("return index < 0 ? 0 : index < size ? index : size - 1;"); });
        index = std::format("clamp({}, {})", index, axis.end);
      }
    }
    indices.push_back(index);
  }
  if (c.edge == Edge::kZero) w.Open("if ({})", base::Join(inside, " &&\n"));
  w.Line("{} += {} *\n{};", sum, c.weights.At(at), c.in.Element(indices));
  if (c.edge == Edge::kZero) w.Close();
}

void Write(Writer& w, base::Rng& rng, const Convolution& c, const std::string& initial) {
  const bool relu = rng.Chance(0.4);
  const int unroll = rng.Pick(std::array{1, 1, 1, 2, 3});
  if (rng.Chance(0.6)) {
    const int tile = rng.Pick(std::array{0, 0, 0, 8});
    w.Nest(c.outer, {.tile = tile}, [&](const Offsets&) {
      w.Line("{} sum = {};", CType(c.out.type), initial);
      w.Nest(c.inner, {.unroll = unroll}, [&](const Offsets& at) { WriteTap(w, c, at, "sum"); });
      w.Line("{} = {};", c.out.At(), relu ? "sum > 0 ? sum : 0" : "sum");
    });
    return;
  }
  w.For(c.outer, [&] { w.Line("{} = {};", c.out.At(), initial); });
  std::vector<Loop> loops = c.outer;
  const int depth = rng.Between(0, static_cast<int>(loops.size()) - 1);
  loops.insert(loops.begin() + depth, c.inner.begin(), c.inner.end());
  w.Nest(loops, {.unroll = unroll}, [&](const Offsets& at) { WriteTap(w, c, at, c.out.At(at)); });
  if (relu) w.For(c.outer, [&] { w.Line("{0} = {0} > 0 ? {0} : 0;", c.out.At()); });
}

}  // namespace

datasets::Kernel GenerateConvolution(base::Rng& rng) {
  enum Form { kSingle, kDepthwise, kFull };
  static constexpr std::string_view kForms[] = {"single-channel", "depthwise", "multi-channel"};
  static constexpr std::string_view kEdges[] = {"no padding", "zero padding", "clamped edges"};
  Writer w(rng, Writer::Indices::kSigned);
  const auto form = static_cast<Form>(rng.Between(0, 2));
  const Numbers numbers = PickNumbers(rng);
  const bool planar = rng.Chance(0.65);
  Convolution c;
  c.edge = rng.Pick(std::array{Edge::kValid, Edge::kValid, Edge::kZero, Edge::kClamp});
  c.taps = planar ? rng.Pick(std::array{2, 3, 3, 3, 5}) : rng.Between(3, 15);
  c.dilation = c.taps <= 3 && rng.Chance(0.3) ? 2 : 1;
  const int span = (c.taps - 1) * c.dilation;

  int work = rng.Between(20'000, 50'000) / (planar ? c.taps * c.taps : c.taps);
  const auto size = [&](const std::string& name, const std::string& var, int low, int high) {
    const int value = rng.Between(low, high);
    work /= value;
    return w.Size(name, var, value);
  };
  std::vector<Loop> in_axes;
  std::vector<Loop> weight_axes;
  if (form != kSingle) in_axes = weight_axes = c.outer = {size("channels", "c", 2, 6)};
  if (form == kFull) {
    c.inner = c.outer;
    c.outer = {size("filters", "f", 2, 6)};
    weight_axes.insert(weight_axes.begin(), c.outer[0]);
  }
  const std::vector<Loop> bias_axes = c.outer;
  std::vector<Loop> space;
  if (planar) space.push_back(size("height", "y", span + 5, 16));
  space.push_back(w.Size("width", "x", std::max(work, span + 8)));
  for (Loop& axis : space) {
    if (c.edge == Edge::kValid) axis.margin = span;
    in_axes.push_back(axis);
    c.outer.push_back(axis);
    c.inner.push_back({"k" + axis.var, "0", std::to_string(c.taps)});
    weight_axes.push_back(c.inner.back());
  }
  if (form != kSingle && rng.Chance(0.4)) {  // Channels last.
    for (std::vector<Loop>* axes : {&in_axes, &weight_axes, &c.outer}) {
      std::ranges::rotate(*axes, axes->begin() + 1);
    }
  }
  c.in = w.Input("in", numbers.element, in_axes, numbers.low, numbers.high);
  c.weights = w.Input("weights", numbers.element, weight_axes, numbers.low, numbers.high);
  std::string initial = "0";
  if (form != kSingle && rng.Chance(0.5)) {
    initial = w.Input("bias", numbers.sum, bias_axes, numbers.low, numbers.high).At();
  }
  c.out = w.Output("out", numbers.sum, c.outer, numbers.low, numbers.high);
  w.MaybeOutline("convolve", [&] { Write(w, rng, c, initial); });
  return w.Finish(std::format("A {}D {} convolution with {}.", space.size(), kForms[form],
                              kEdges[static_cast<int>(c.edge)]));
}

}  // namespace passgym::kernels
