// Stencils: each point becomes a weighted mean, or the maximum, of its neighbours. Neither leaves
// the range of the input, so any number of time steps is safe.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

enum Boundary { kInterior, kCopy, kClamp, kWrap, kMirror };
enum Combine { kFixedWeights, kWeightArray, kMaximum };
enum Time { kOnce, kPingPong, kCopyBack, kInPlace };

constexpr int kMaxWeight = 4;

struct Tap {
  Offsets offsets;
  int weight = 1;
};

struct Stencil {
  Numbers numbers;
  int radius = 1;
  Boundary boundary = kInterior;
  Combine combine = kFixedWeights;
  std::vector<Tap> taps;
  bool rolled = false;  // Loops over a box of neighbours instead of writing out each tap.
  bool reciprocal = false;
  bool center_pointer = false;
  std::string remap;  // The helper that brings an index back inside, if the boundary needs one.
  std::vector<Loop> loops;
  Writer::Schedule schedule;
};

// A star has taps only along the axes. Weights are symmetric.
std::vector<Tap> MakeTaps(base::Rng& rng, const std::vector<std::string>& vars, int radius,
                          bool box) {
  std::vector<int> weights(vars.size() * radius + 1, 1);
  if (rng.Chance(0.7)) std::ranges::generate(weights, [&] { return rng.Between(1, 6); });
  const int side = 2 * radius + 1;
  int points = 1;
  for (size_t d = 0; d < vars.size(); ++d) points *= side;
  std::vector<Tap> taps;
  for (int point = 0; point < points; ++point) {
    Tap tap;
    int distance = 0;
    int axes_moved = 0;
    int stride = points;
    for (const std::string& var : vars) {
      stride /= side;
      const int offset = point / stride % side - radius;
      tap.offsets[var] = offset;
      distance += std::abs(offset);
      axes_moved += offset != 0 ? 1 : 0;
    }
    tap.weight = weights[distance];
    if (box || axes_moved <= 1) taps.push_back(tap);
  }
  return taps;
}

std::string DefineRemap(Writer& w, base::Rng& rng, Boundary boundary) {
  std::string name = boundary == kClamp ? "clamp" : boundary == kWrap ? "wrap" : "mirror";
  const bool one_line = rng.Chance(0.5);
  w.Helper(std::format("{0} {1}({0} index, {0} size)", w.index_type(), name), [&] {
    if (boundary == kMirror) {
      w.Line("if (index < 0) index = -index - 1;");
      w.Line("if (index >= size) index = 2 * size - 1 - index;");
      w.Line("return index < 0 ? 0 : index;");
    } else if (one_line) {
      w.Line("return {};", boundary == kClamp ? "index < 0 ? 0 : index < size ? index : size - 1"
                                              : "(index % size + size) % size");
    } else {
      w.Line("{}",
             boundary == kClamp ? "if (index < 0) return 0;" : "while (index < 0) index += size;");
      w.Line("{}", boundary == kClamp ? "if (index >= size) return size - 1;"
                                      : "while (index >= size) index -= size;");
      w.Line("return index;");
    }
  });
  return name;
}

// The element at `offsets` from the current point, plus, when rolled, the window's counters.
std::string Neighbour(const Stencil& s, const Array& from, const Offsets& offsets) {
  if (s.center_pointer) {
    const int column = offsets.at(from.axes.back().var);
    const int row = from.axes.size() > 1 ? offsets.at(from.axes[0].var) : 0;
    if (row == 0) return std::format("center[{}]", column);
    const std::string scale = row == 1 ? "" : row == -1 ? "-" : std::format("{} * ", row);
    return std::format("center[{}]", Plus(scale + from.axes[1].end, column));
  }
  std::vector<std::string> indices;
  for (const Loop& axis : from.axes) {
    std::string index =
        s.rolled ? Plus(std::format("{0} + d{0}", axis.var), -s.radius) : Index(axis, offsets);
    if (!s.remap.empty() && index != axis.var) {
      index = std::format("{}({}, {})", s.remap, index, axis.end);
    }
    indices.push_back(index);
  }
  return from.Element(indices);
}

void WritePoint(Writer& w, const Stencil& s, const Array& from, const Array& to,
                const Offsets& at) {
  const std::string_view type = CType(s.numbers.sum);
  std::string result = s.combine == kMaximum ? "peak" : "sum";
  if (s.schedule.unroll > 1) result += std::to_string(at.begin()->second);
  const auto add = [&](const std::string& weight, const std::string& value) {
    if (s.combine == kMaximum) {
      w.Helper(std::format("{0} larger({0} a, {0} b)", type),
               [&] { w.Line("return a > b ? a : b;"); });
      w.Line("{0} = larger({0}, {1});", result, value);
    } else {
      w.Line("{} += {}{};", result, weight == "1" ? "" : weight + " * ", value);
    }
  };

  if (s.center_pointer) w.Line("const {} *center = &{};", CType(from.type), from.At());
  w.Line("{} {} = {};", type, result, s.combine == kMaximum ? s.numbers.low : 0);
  int total = 0;
  if (s.rolled) {
    Array weights{"weights", s.numbers.sum, {}};
    for (const Loop& axis : from.axes) {
      weights.axes.push_back({"d" + axis.var, "0", std::to_string(2 * s.radius + 1)});
    }
    w.For(weights.axes,
          [&] { add(s.combine == kWeightArray ? weights.At() : "1", Neighbour(s, from, {})); });
    total = static_cast<int>(s.taps.size());
  } else {
    for (size_t t = 0; t < s.taps.size(); ++t) {
      Offsets offsets = s.taps[t].offsets;
      for (const auto& [var, lane] : at) offsets[var] += lane;
      add(s.combine == kWeightArray ? std::format("weights[{}]", t)
                                    : std::to_string(s.taps[t].weight),
          Neighbour(s, from, offsets));
      total += s.taps[t].weight;
    }
  }
  if (s.combine == kWeightArray) total = kMaxWeight * static_cast<int>(s.taps.size());
  if (s.combine != kMaximum) {
    const std::string_view one = s.numbers.sum == service::ScalarType::kF32 ? "1.0f" : "1.0";
    result += s.reciprocal ? std::format(" * ({} / {})", one, total) : std::format(" / {}", total);
  }
  if (to.type != s.numbers.sum) result = std::format("({})({})", CType(to.type), result);
  w.Line("{} = {};", to.At(at), result);
}

void WriteSweep(Writer& w, const Stencil& s, const Array& from, const Array& to) {
  w.Nest(s.loops, s.schedule, [&](const Offsets& at) {
    if (s.boundary == kCopy) {
      std::vector<std::string> edges;
      edges.reserve(from.axes.size());
      for (const Loop& axis : from.axes) {
        edges.push_back(std::format("{0} < {1} || {0} + {1} >= {2}", axis.var, s.radius, axis.end));
      }
      w.Open("if ({})", base::Join(edges, " || "));
      w.Line("{} = {};", to.At(), from.At());
      w.Line("continue;");
      w.Close();
    }
    WritePoint(w, s, from, to, at);
  });
}

void WriteSteps(Writer& w, base::Rng& rng, const Stencil& s, Time time, const Loop& steps,
                const Array& from, const Array& to) {
  // Two sweeps written out would be too long, unless each is short.
  const bool is_short = s.rolled || s.taps.size() * s.schedule.unroll < 8;
  const bool outline = rng.Chance(0.3) || (time == kPingPong && !is_short);
  std::vector<std::string> arguments;
  if (outline) arguments = w.Subroutine("sweep", [&] { WriteSweep(w, s, from, to); });
  const auto sweep = [&](const Array& source, const Array& target) {
    outline ? w.Line("sweep({});", base::Join(arguments, ", ")) : WriteSweep(w, s, source, target);
  };
  w.For(time == kOnce ? std::vector<Loop>{} : std::vector{steps}, [&] {
    sweep(from, to);
    if (time == kCopyBack) w.For(s.loops, [&] { w.Line("{} = {};", from.At(), to.At()); });
    if (time != kPingPong) return;
    if (outline) {
      std::iter_swap(std::ranges::find(arguments, from.name),
                     std::ranges::find(arguments, to.name));
    }
    sweep(to, from);
  });
}

}  // namespace

datasets::Kernel GenerateStencil(base::Rng& rng) {
  static constexpr std::string_view kBoundaries[] = {"interior only", "edges copied",
                                                     "edges clamped", "periodic", "edges mirrored"};
  static constexpr std::string_view kTimes[] = {"", ", stepping between two grids",
                                                ", copied back at each step", ", in place"};
  Stencil s;
  s.numbers = PickNumbers(rng);
  s.boundary = rng.Pick(std::array{kInterior, kInterior, kInterior, kCopy, kClamp, kWrap, kMirror});
  s.combine = rng.Pick(std::array{kFixedWeights, kFixedWeights, kWeightArray, kMaximum});
  s.reciprocal = rng.Chance(0.5) && IsFloat(s.numbers.sum);
  Time time = rng.Pick(std::array{kOnce, kOnce, kOnce, kPingPong, kPingPong, kCopyBack, kInPlace});
  if (time == kInPlace && s.boundary == kCopy) time = kCopyBack;
  const int dimensions = rng.Pick(std::array{1, 1, 2, 2, 2, 3});
  s.radius = rng.Between(1, dimensions == 1 ? 4 : 4 - dimensions);
  const bool box = rng.Chance(0.4);
  std::vector<std::string> vars = {"i", "j", "k"};
  vars.resize(dimensions);
  s.taps = MakeTaps(rng, vars, s.radius, box);
  const int taps = static_cast<int>(s.taps.size());
  s.rolled = box && (rng.Chance(0.5) || taps > 9);
  const bool remaps = s.boundary >= kClamp;
  const bool wants_pointer = rng.Chance(0.3) && !remaps && !s.rolled && dimensions < 3;
  Writer w(rng, remaps || wants_pointer ? Writer::Indices::kSigned : Writer::Indices::kAny);
  if (remaps) s.remap = DefineRemap(w, rng, s.boundary);

  // Remapped and in-place sweeps do not vectorise, so they get fewer points.
  int points = rng.Between(50'000, 110'000) / taps / (remaps || time == kInPlace ? 4 : 1);
  Loop steps;
  if (time != kOnce) {
    const int count = rng.Between(2, 5);
    steps = w.Size("steps", "step", count);
    points /= time == kPingPong ? 2 * count : count;
  }
  std::vector<Loop> axes;
  for (int d = 0; d < dimensions; ++d) {
    static constexpr const char* kNames[] = {"depth", "height", "width"};
    const int least = 4 * s.radius + 3;  // Leaves an interior in the smallest case.
    const int size = d + 1 == dimensions ? std::max(points, least)
                                         : rng.Between(least, dimensions == 2 ? 48 : 12);
    points /= size;
    axes.push_back(w.Size(dimensions == 1 ? "n" : kNames[3 - dimensions + d], vars[d], size));
  }
  const auto [element, sum, low, high] = s.numbers;
  if (s.combine == kWeightArray) {
    w.Input("weights", sum, {{"", "0", std::to_string(taps)}}, 0, kMaxWeight);
  }
  const Array from = time == kOnce ? w.Input("in", element, axes, low, high)
                                   : w.Output("grid", element, axes, low, high);
  const Array to =
      time == kInPlace ? from : w.Output(time == kOnce ? "out" : "next", element, axes, low, high);

  s.center_pointer = wants_pointer && from.flat;
  s.loops = axes;
  if (s.boundary == kInterior) {
    for (Loop& loop : s.loops) loop = {loop.var, std::to_string(s.radius), loop.end, s.radius};
  }
  if (rng.Chance(0.2)) std::ranges::reverse(s.loops);
  if (rng.Chance(0.25)) s.schedule.tile = rng.Pick(std::array{8, 16, 32});
  if (rng.Chance(0.5) && !s.rolled && !s.center_pointer && s.boundary != kCopy && taps <= 7) {
    s.schedule.unroll = dimensions == 1 && taps <= 5 ? rng.Between(2, 4) : 2;
  }
  WriteSteps(w, rng, s, time, steps, from, to);
  return w.Finish(std::format("{}-D {}-point {}, {}{}.", dimensions, taps,
                              s.combine == kMaximum ? "maximum filter" : "smoothing stencil",
                              kBoundaries[s.boundary], kTimes[time]));
}

}  // namespace passgym::kernels
