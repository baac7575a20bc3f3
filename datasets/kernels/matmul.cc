// Matrix products. A form (general, symmetric, batched...) declares the operands, and a schedule,
// chosen independently, writes the loops.
#include <algorithm>
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

enum class Epilogue { kStore, kAccumulate, kScale, kRelu };

// c = epilogue(the sum over `inner` of a * b), at every point of `outer`.
struct Product {
  Array a, b, c;
  std::vector<Loop> outer;
  Loop inner;
  Epilogue epilogue = Epilogue::kStore;
  bool triangular = false;  // A bound depends on an outer variable, which fixes the loop order.
};

void Store(Writer& w, const Product& p, const Offsets& at, const std::string& sum) {
  const std::string c = p.c.At(at);
  if (p.epilogue == Epilogue::kScale) {
    w.Line("{0} = alpha * {1} + beta * {0};", c, sum);
  } else if (p.epilogue == Epilogue::kRelu) {
    w.Helper(std::format("{0} relu({0} value)", CType(p.c.type)),
             [&] { w.Line("return value > 0 ? value : 0;"); });
    w.Line("{} = relu({});", c, sum);
  } else {
    w.Line("{} {} {};", c, p.epilogue == Epilogue::kStore ? "=" : "+=", sum);
  }
}

// Each element is one dot product, perhaps unrolled into several partial sums.
void WriteDots(Writer& w, base::Rng& rng, const Product& p) {
  const int unroll = rng.Pick(std::array{1, 1, 2, 3, 4, 8});
  const int partials = rng.Chance(0.5) && unroll <= 4 ? unroll : 1;
  const int tile = p.triangular ? 0 : rng.Pick(std::array{0, 0, 0, 4, 16});
  std::vector<std::string> sums;
  sums.reserve(partials);
  for (int s = 0; s < partials; ++s) sums.push_back(partials > 1 ? std::format("sum{}", s) : "sum");
  w.Nest(p.outer, {.tile = tile}, [&](const Offsets&) {
    w.Line("{} {} = 0;", CType(p.c.type), base::Join(sums, " = 0, "));
    w.Nest({p.inner}, {.unroll = unroll}, [&](const Offsets& at) {
      w.Line("{} += {} * {};", sums[at.at(p.inner.var) % partials], p.a.At(at), p.b.At(at));
    });
    if (partials > 1) w.Line("const {} sum = {};", CType(p.c.type), base::Join(sums, " + "));
    Store(w, p, {}, "sum");
  });
}

// Dot products that walk a pointer along each operand that is contiguous.
void WriteWalks(Writer& w, const Product& p) {
  w.For(p.outer, [&] {
    const auto operand = [&](const Array& array, std::string_view pointer) {
      if (array.axes.back().var != p.inner.var) return array.At();
      w.Line("const {} *{} = {};", CType(array.type), pointer, array.Row());
      return std::format("*{}++", pointer);
    };
    const std::string left = operand(p.a, "left");
    const std::string right = operand(p.b, "right");
    w.Line("{} sum = 0;", CType(p.c.type));
    w.For({p.inner}, [&] { w.Line("sum += {} * {};", left, right); });
    Store(w, p, {}, "sum");
  });
}

// Unroll and jam: several neighbouring elements share one pass over the inner loop.
void WriteRegisterBlocks(Writer& w, base::Rng& rng, const Product& p) {
  const Loop& blocked = p.outer.back();
  const int width = rng.Between(2, 4);
  w.For({p.outer.begin(), p.outer.end() - 1}, [&] {
    w.Strided(blocked, width, [&](int count) {
      for (int s = 0; s < count; ++s) w.Line("{} sum{} = 0;", CType(p.c.type), s);
      w.For({p.inner}, [&] {
        for (int s = 0; s < count; ++s) {
          const Offsets at = {{blocked.var, s}};
          w.Line("sum{} += {} * {};", s, p.a.At(at), p.b.At(at));
        }
      });
      for (int s = 0; s < count; ++s) Store(w, p, {{blocked.var, s}}, std::format("sum{}", s));
    });
  });
}

// Accumulates in the result itself, so the inner loop can go at any depth.
void WriteUpdates(Writer& w, base::Rng& rng, const Product& p) {
  const bool scale = p.epilogue == Epilogue::kScale;
  if (p.epilogue != Epilogue::kAccumulate) {
    w.For(p.outer, [&] { w.Line("{} {};", p.c.At(), scale ? "*= beta" : "= 0"); });
  }
  std::vector<Loop> loops = p.outer;
  const int depth = rng.Between(p.triangular ? 1 : 0, static_cast<int>(loops.size()));
  loops.insert(loops.begin() + depth, p.inner);
  const int tile = p.triangular ? 0 : rng.Pick(std::array{0, 0, 0, 8, 16, 32});
  const int unroll = rng.Pick(std::array{1, 1, 2, 4});
  w.Nest(loops, {tile, unroll}, [&](const Offsets& at) {
    w.Line("{} += {}{} * {};", p.c.At(at), scale ? "alpha * " : "", p.a.At(at), p.b.At(at));
  });
  if (p.epilogue == Epilogue::kRelu) w.For(p.outer, [&] { Store(w, p, {}, p.c.At()); });
}

void Write(Writer& w, base::Rng& rng, Product p) {
  if (!p.triangular && p.outer.size() > 1 && rng.Chance(0.3)) {
    std::iter_swap(p.outer.end() - 1, p.outer.end() - 2);
  }
  w.MaybeOutline("compute_" + p.c.name, [&] {
    const int schedule = rng.Between(0, 9);
    if (schedule < 3) {
      WriteDots(w, rng, p);
    } else if (schedule < 4) {
      WriteWalks(w, p);
    } else if (schedule < 6) {
      WriteRegisterBlocks(w, rng, p);
    } else {
      WriteUpdates(w, rng, p);
    }
  });
}

}  // namespace

datasets::Kernel GenerateMatmul(base::Rng& rng) {
  enum Form { kGemm, kGemv, kSyrk, kTrmm, kBatched, kChained };
  static constexpr std::string_view kTitles[] = {
      "Matrix product",
      "Matrix-vector product",
      "Lower triangle of a matrix times its transpose",
      "Product of a lower triangular matrix and a matrix",
      "Batch of small matrix products",
      "Matrix product, then its product with a vector",
  };
  static constexpr std::string_view kEpilogues[] = {"", ", added to the output",
                                                    ", scaled by alpha and beta", ", with ReLU"};
  Writer w(rng);
  Form form = rng.Pick(std::array{kGemm, kGemm, kGemv, kSyrk, kTrmm, kBatched, kChained});
  const Numbers numbers = PickNumbers(rng);
  if (form == kChained && !IsFloat(numbers.sum)) form = kGemm;  // It could overflow.

  // The last size is whatever makes about this many multiplications.
  int work = rng.Between(30'000, 90'000);
  const auto size = [&](const std::string& name, const std::string& var, int low, int high) {
    const int value = rng.Between(low, high);
    work /= value;
    return w.Size(name, var, value);
  };
  const auto input = [&](const std::string& name, std::vector<Loop> axes) {
    if (axes.size() > 1 && rng.Chance(0.3)) std::iter_swap(axes.end() - 1, axes.end() - 2);
    return w.Input(name, numbers.element, axes, numbers.low, numbers.high);
  };
  const auto output = [&](const std::string& name, const std::vector<Loop>& axes) {
    return w.Output(name, numbers.sum, axes, numbers.low, numbers.high);
  };

  Product p;
  p.epilogue = static_cast<Epilogue>(rng.Between(0, 3));
  if (p.epilogue == Epilogue::kScale) {
    w.Scalar("alpha", numbers.sum, IsFloat(numbers.sum) ? 1.5 : 3);
    w.Scalar("beta", numbers.sum, IsFloat(numbers.sum) ? 0.5 : 1);
  }
  // Braces evaluate left to right, so the draws in them have a fixed order.
  if (form == kGemv) {
    const Loop k = size("n", "k", 30, 250);
    const Loop i = w.Size("m", "i", work / 2);
    p = {input("a", {i, k}), input("x", {k}), output("y", {i}), {i}, k, p.epilogue};
  } else if (form == kSyrk) {
    const int order = rng.Between(24, 64);
    const Loop i = w.Size("n", "i", order);
    const Loop k = w.Size("depth", "k", 2 * work / (order * order));
    const Array a = input("a", {i, k});
    Array transposed = a;
    for (Loop& axis : transposed.axes) axis.var = axis.var == "i" ? "j" : axis.var;
    const Array c = output("c", {i, {"j", "0", i.end}});
    p = {a, transposed, c, {i, {"j", "0", "i + 1"}}, k, p.epilogue, /*triangular=*/true};
  } else if (form == kTrmm) {
    const int order = rng.Between(24, 64);
    const Loop i = w.Size("m", "i", order);
    const Loop j = w.Size("n", "j", 2 * work / (order * order));
    const Loop k = {"k", "0", i.end};
    const Array a = w.Input("a", numbers.element, {i, k}, numbers.low, numbers.high);
    p = {a, input("b", {k, j}), output("c", {i, j}), {i, j}, {"k", "0", "i + 1"}, p.epilogue};
    p.triangular = true;
  } else if (form == kBatched) {
    const Loop i = size("m", "i", 2, 9);
    const Loop j = size("n", "j", 2, 9);
    const Loop k = size("depth", "k", 2, 9);
    const Loop s = w.Size("batch", "s", std::min(work / 2, 1000));
    const Array a = input("a", {s, i, k});
    const Array b = rng.Chance(0.3) ? input("b", {k, j}) : input("b", {s, k, j});
    p = {a, b, output("c", {s, i, j}), {s, i, j}, k, p.epilogue};
  } else {
    const Loop j = size("n", "j", 5, 64);
    const Loop k = size("depth", "k", 5, 64);
    const Loop i = w.Size("m", "i", std::min(work, 600));
    p = {input("a", {i, k}), input("b", {k, j}), output("c", {i, j}), {i, j}, k, p.epilogue};
  }
  Write(w, rng, p);
  if (form == kChained) {
    const Loop& i = p.outer[0];
    const Loop& j = p.outer[1];
    Write(w, rng, {p.c, input("x", {j}), output("y", {i}), {i}, j});
  }
  return w.Finish(std::format("{}{}.", kTitles[form],
                              form == kChained ? "" : kEpilogues[static_cast<int>(p.epilogue)]));
}

}  // namespace passgym::kernels
