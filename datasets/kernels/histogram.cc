// Histograms: a way to find the bin, a way to count, and a use for the counts.
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

using enum service::ScalarType;

// Defines bin_of(), whose result is below `bins`, and declares the data that it takes.
Array DefineBins(Writer& w, base::Rng& rng, const std::string& name, const std::vector<Loop>& axes,
                 int bits) {
  const int bins = 1 << bits;
  const int rule = rng.Between(0, 4);
  const service::ScalarType type =
      rule == 0 ? rng.Pick(std::array{kF32, kF64}) : rng.Pick(std::array{kU8, kU16, kU32});
  const int width = type == kU8 ? 8 : 16;
  w.Helper(std::format("int bin_of({} value)", CType(type)), [&] {
    if (rule == 0) {
      w.Line("const int bin = (int)((value + 1) * {});", bins / 2);
      w.Line("return bin < 0 ? 0 : bin > {0} ? {0} : bin;", bins - 1);
    } else if (rule == 1) {
      w.Line("return value >> {};", width - bits);
    } else if (rule == 2) {
      w.Line("return value % {};", rng.Between(bins / 2 + 1, bins));
    } else if (rule == 3) {
      w.Line("return (value * 2654435761u) >> {};", 32 - bits);
    } else {
      w.Line("int bin = 0;");
      w.Line("for (uint32_t rest = value; rest > {} && bin < {}; rest >>= 2) bin++;",
             rng.Between(0, 9), bins - 1);
      w.Line("return bin;");
    }
  });
  return rule == 0 ? w.Input(name, type, axes, -1.25, 1.25)
                   : w.Input(name, type, axes, 0, (1 << width) - 1);
}

std::string_view WriteUse(Writer& w, base::Rng& rng, const Loop& b, const Array& data,
                          service::ScalarType type) {
  switch (rng.Between(0, 4)) {
    case 0:
      w.For({{"b", "1", b.end}}, [&] { w.Line("counts[b] += counts[b - 1];"); });
      return "A cumulative histogram.";
    case 1:
      w.Line("{} mode = 0;", w.index_type());
      w.For({b}, [&] { w.Line("if (counts[b] > counts[mode]) mode = b;"); });
      w.Return(kI32, "(int32_t)mode");
      return "A histogram and its fullest bin.";
    case 2: {
      const Array out = w.Output("out", type, data.axes, 0, 1);
      w.For(data.axes, [&] { w.Line("{} = counts[bin_of({})];", out.At(), data.At()); });
      return "A histogram, then the count in each value's bin.";
    }
    default:
      return "A histogram.";
  }
}

}  // namespace

datasets::Kernel GenerateHistogram(base::Rng& rng) {
  enum Count { kPlain, kWeighted, kSaturating, kJoint };
  Writer w(rng);
  const Count count = rng.Pick(std::array{kPlain, kPlain, kWeighted, kSaturating, kJoint});
  const int bits = rng.Between(3, count == kJoint ? 4 : 8);
  const Loop b = {"b", "0", std::to_string(1 << (count == kJoint ? 2 * bits : bits))};
  const int work = rng.Between(3000, 9000);
  const int rows = rng.Chance(0.3) ? rng.Between(5, 60) : 1;
  std::vector<Loop> axes;
  if (rows > 1) axes.push_back(w.Size("rows", "r", rows));
  axes.push_back(w.Size("n", "i", work / rows));
  const Array data = DefineBins(w, rng, "data", axes, bits);
  const service::ScalarType type = count == kWeighted     ? rng.Pick(std::array{kF32, kF64, kI32})
                                   : count == kSaturating ? rng.Pick(std::array{kU8, kU16})
                                                          : rng.Pick(std::array{kI32, kU32, kI64});
  Array second;
  if (count == kWeighted) second = w.Input("weights", type, axes, 0, 9);
  if (count == kJoint) second = w.Input("other", data.type, axes, 0, IsFloat(data.type) ? 1 : 255);
  w.Output("counts", type, {b}, 0, 9);
  const int unroll = rng.Pick(std::array{1, 1, 2, 4});
  // A copy per lane keeps neighbouring equal values from waiting on one counter.
  const bool copies = unroll > 1 && count != kSaturating && rng.Chance(0.6);
  const bool clear = rng.Chance(0.7);
  w.MaybeOutline("count", [&] {
    if (clear) w.For({b}, [&] { w.Line("counts[b] = 0;"); });
    if (copies) w.Line("{} copies[{}][{}] = {{{{0}}}};", CType(type), unroll, b.end);
    w.Nest(axes, {.unroll = unroll}, [&](const Offsets& at) {
      std::string bin = std::format("bin_of({})", data.At(at));
      if (count == kJoint) bin += std::format(" * {} + bin_of({})", 1 << bits, second.At(at));
      const std::string counter =
          copies ? std::format("copies[{}][{}]", at.at("i"), bin) : std::format("counts[{}]", bin);
      if (count == kWeighted) {
        w.Line("{} += {};", counter, second.At(at));
      } else if (count == kSaturating) {
        w.Line("if ({0} < {1}) {0}++;", counter, type == kU8 ? "UINT8_MAX" : "UINT16_MAX");
      } else {
        w.Line("{}++;", counter);
      }
    });
    if (copies) {
      w.For({b, {"lane", "0", std::to_string(unroll)}},
            [&] { w.Line("counts[b] += copies[lane][b];"); });
    }
  });
  return w.Finish(std::string(WriteUse(w, rng, b, data, type)));
}

}  // namespace passgym::kernels
