// Data movement: permutations of axes, rotations and in-place transposes.
#include <algorithm>
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

std::vector<Loop> Shuffled(base::Rng& rng, std::vector<Loop> loops) {
  for (size_t last = loops.size() - 1; last > 0; --last) {
    std::swap(loops[last], loops[rng.Below(last + 1)]);
  }
  return loops;
}

void WritePermutation(Writer& w, base::Rng& rng, const Numbers& numbers,
                      const std::vector<Loop>& axes) {
  std::vector<Loop> permuted = Shuffled(rng, axes);
  if (permuted.back().var == axes.back().var) std::swap(permuted.front(), permuted.back());
  const service::ScalarType type = rng.Chance(0.3) ? numbers.sum : numbers.element;
  const Array in = w.Input("in", numbers.element, axes, numbers.low, numbers.high);
  const Array out = w.Output("out", type, permuted, numbers.low, numbers.high);
  const bool scale = IsFloat(type) && rng.Chance(0.3);
  if (scale) w.Scalar("alpha", type, 0.5);
  const bool add = type == numbers.sum && rng.Chance(0.25);
  const std::string mirrored = rng.Chance(0.3) ? rng.Pick(axes).var : "";
  const std::vector<Loop> order = Shuffled(rng, axes);
  const int tile = rng.Pick(std::array{0, 0, 0, 4, 8, 16});
  const int unroll = rng.Pick(std::array{1, 1, 2, 4});
  w.MaybeOutline("permute", [&] {
    w.Nest(order, {tile, unroll}, [&](const Offsets& at) {
      std::vector<std::string> from;
      from.reserve(axes.size());
      for (const Loop& axis : axes) {
        from.push_back(axis.var == mirrored
                           ? std::format("{} - {}", Plus(axis.end, -1), Grouped(Index(axis, at)))
                           : Index(axis, at));
      }
      w.Line("{} {} {}{};", out.At(at), add ? "+=" : "=", scale ? "alpha * " : "",
             in.Element(from));
    });
  });
}

void WriteInPlace(Writer& w, base::Rng& rng, const Numbers& numbers) {
  const bool batched = rng.Chance(0.4);
  const int order = batched ? rng.Between(4, 20) : rng.Between(70, 150);
  std::vector<Loop> axes;
  if (batched) axes.push_back(w.Size("batch", "s", 12'000 / (order * order)));
  const Loop i = w.Size("n", "i", order);
  axes.insert(axes.end(), {i, {"j", "0", i.end}});
  const Array a = w.Output("a", numbers.element, axes, numbers.low, numbers.high);
  Array mirror = a;
  std::iter_swap(mirror.axes.end() - 1, mirror.axes.end() - 2);
  axes.back() = rng.Chance(0.5) ? Loop{"j", "0", "i"} : Loop{"j", "i + 1", i.end};
  const bool average = rng.Chance(0.3);
  const int unroll = rng.Pick(std::array{1, 1, 2, 4});
  w.MaybeOutline("mirror", [&] {
    w.Nest(axes, {.unroll = unroll}, [&](const Offsets& at) {
      if (average) {
        w.Line("{0} = {1} =\n({0} + {1}) / 2;", a.At(at), mirror.At(at));
        return;
      }
      w.Helper(std::format("void swap({0} *left, {0} *right)", CType(a.type)), [&] {
        w.Line("const {} saved = *left;", CType(a.type));
        w.Lines({"*left = *right;", "*right = saved;"});
      });
      w.Line("swap(&{}, &{});", a.At(at), mirror.At(at));
    });
  });
}

}  // namespace

datasets::Kernel GenerateTranspose(base::Rng& rng) {
  Writer w(rng);
  const Numbers numbers = PickNumbers(rng);
  if (rng.Chance(0.2)) {
    WriteInPlace(w, rng, numbers);
    return w.Finish("Square matrices combined with their transposes, in place.");
  }
  const int rank = rng.Pick(std::array{2, 2, 3, 3, 4});
  const bool interleaved = rng.Chance(0.25);
  int work = rng.Between(8000, 24'000);
  std::vector<Loop> axes(rank);
  for (int d = rank - 1; d >= 0; --d) {
    const std::string var(1, "ijkl"[d]);
    const bool lanes = interleaved && d == rank - 1;
    const int largest = lanes ? 4 : rank == 2 ? 150 : rank == 3 ? 30 : 12;
    const int value = d == 0 ? work : rng.Between(lanes ? 2 : 3, largest);
    work /= value;
    axes[d] = lanes ? Loop{var, "0", std::to_string(value)} : w.Size("n" + var, var, value);
  }
  WritePermutation(w, rng, numbers, axes);
  return w.Finish(std::format("A permutation of {} axes.", rank));
}

}  // namespace passgym::kernels
