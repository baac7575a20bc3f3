// Dense float kernels in the style of the Exo compiler's output: a context pointer, windows with
// strides, assumptions about run-time sizes, and no `restrict`.
#include <algorithm>
#include <array>

#include "datasets/kernels/families.h"
#include "datasets/kernels/writer.h"

namespace passgym::kernels {
namespace {

class Procedure {
 public:
  explicit Procedure(base::Rng& rng)
      : w(rng, {service::ScalarType::kI64, "int_fast32_t", /*restricted=*/false, /*flat=*/true,
                /*fixed_chance=*/0}),
        type(rng.Chance(0.75) ? service::ScalarType::kF32 : service::ScalarType::kF64) {
    w.Null("ctxt");
    w.Line("(void)ctxt;");
  }

  Loop Size(const std::string& name, const std::string& var, int value, int multiple = 1) {
    multiples_[name] = multiple;
    w.Line("__builtin_assume({} >= 1);", name);
    if (multiple > 1) w.Line("__builtin_assume({} % {} == 0);", name, multiple);
    return w.Size(name, var, value);
  }
  Array Input(const std::string& name, const std::vector<Loop>& axes) {
    return w.Input(name, type, axes, -1, 1);
  }
  Array Output(const std::string& name, const std::vector<Loop>& axes) {
    return w.Output(name, type, axes, -1, 1);
  }

  // Declares the struct on first use, and returns its name.
  std::string WindowType(int rank, bool constant) {
    const std::string name =
        std::format("struct exo_win_{}{}{}", rank,
                    type == service::ScalarType::kF32 ? "f32" : "f64", constant ? "c" : "");
    w.Declare(std::format("{} {{\n  {}{} *const data;\n  const int_fast32_t strides[{}];\n}};",
                          name, constant ? "const " : "", CType(type), rank));
    return name;
  }
  std::string Window(const std::string& first, const std::vector<std::string>& strides,
                     bool constant) {
    return std::format("({}){{&{}, {{{}}}}}",
                       WindowType(static_cast<int>(strides.size()), constant), first,
                       base::Join(strides, ", "));
  }

  // Moves every case to legal sizes, and lists more of them.
  datasets::Kernel Finish(base::Rng& rng, const std::string& comment) {
    datasets::Kernel kernel = w.Finish(comment);
    std::vector<service::Case>& cases = kernel.call.cases;
    std::vector<service::Case> checks(3, cases.front());
    bool assumes = false;
    for (const auto& [name, multiple] : multiples_) {
      assumes |= multiple > 1;
      for (service::Case& values : cases) {
        const int size = std::max(static_cast<int>(values[name]), 10);
        values[name] = size + (multiple - size % multiple) % multiple;
      }
      checks[0][name] = multiple;
      checks[1][name] = multiple * rng.Between(2, 7);
      checks[2][name] = cases.front()[name] + multiple;
    }
    cases.erase(std::unique(cases.begin(), cases.end()), cases.end());
    if (assumes) kernel.call.check_cases = std::move(checks);
    return kernel;
  }

  Writer w;
  const service::ScalarType type;

 private:
  std::map<std::string, int> multiples_;
};

// Exo's divide_loop: `whole` for each full block, with the loop's variable at its start, then
// `single` for each element of the tail, unless the size is assumed to leave none.
void Divide(Writer& w, const Loop& loop, int block, bool perfect, const Writer::Body& whole,
            const Writer::Body& single) {
  w.For({{loop.var + "o", "0", std::format("{} / {}", loop.end, block)}}, [&] {
    w.Line("const int_fast32_t {0} = {1} * {0}o;", loop.var, block);
    whole();
  });
  if (!perfect)
    w.For({{loop.var, std::format("{0} / {1} * {1}", loop.end, block), loop.end}}, single);
}

// How a row of `dst += scale * src` is scheduled.
struct Rows {
  enum Form { kLoop, kDivided, kCall, kInstruction };

  explicit Rows(base::Rng& rng)
      : form(static_cast<Form>(rng.Between(0, 3))),
        block(rng.Pick(std::array{4, 8, 8, 16})),
        perfect((form == kDivided || form == kInstruction) && rng.Chance(0.6)),
        unit_strides(rng.Chance(0.5)) {}
  int multiple() const { return perfect ? block : 1; }

  Form form;
  int block;
  bool perfect;
  bool unit_strides;
};

// `j` is the last axis of `dst` and `src`.
void WriteRow(Procedure& p, const Rows& rows, const Loop& j, const Array& dst,
              const std::string& scale, const Array& src) {
  Writer& w = p.w;
  const auto single = [&] { w.Line("{} += {} * {};", dst.At(), scale, src.At()); };
  const auto call = [&](const std::string& length) {
    const std::string to = p.WindowType(1, false);
    const std::string from = p.WindowType(1, true);
    w.Helper(
        std::format(
            "void axpy(void *ctxt, int_fast32_t n, {} dst, {} scale,\n                 {} src)", to,
            CType(p.type), from),
        [&] {
          w.Line("(void)ctxt;");
          if (rows.unit_strides)
            w.Lines({"__builtin_assume(dst.strides[0] == 1);",
                     "__builtin_assume(src.strides[0] == 1);"});
          w.For({{"i", "0", "n"}}, [&] {
            w.Line("dst.data[i * dst.strides[0]] += scale * src.data[i * src.strides[0]];");
          });
        });
    w.Line("axpy(ctxt, {}, {}, {},\n{});", length, p.Window(dst.At(), {"1"}, false), scale,
           p.Window(src.At(), {"1"}, true));
  };
  const auto lanes = [&] {
    const auto lane = [&](Array array) {
      array.axes.back().var += " + lane";
      return array.At();
    };
    w.For({{"lane", "0", std::to_string(rows.block)}},
          [&] { w.Line("{} += {} * {};", lane(dst), scale, lane(src)); });
  };
  switch (rows.form) {
    case Rows::kLoop:
      return w.For({j}, single);
    case Rows::kDivided:
      return Divide(w, j, rows.block, rows.perfect, lanes, single);
    case Rows::kCall:
      w.Line("const int_fast32_t {} = 0;", j.var);
      return call(j.end);
    case Rows::kInstruction:
      return Divide(
          w, j, rows.block, rows.perfect, [&] { call(std::to_string(rows.block)); }, single);
  }
}

void WritePrologue(Procedure& p, base::Rng& rng, const Array& c) {
  if (rng.Chance(0.35)) return;
  p.w.For(c.axes, [&] { p.w.Line("{} {};", c.At(), rng.Chance(0.6) ? "= 0" : "*= 0.5f"); });
}

// Some of a bias, a scale per row, a residual and a ReLU, in one loop nest or one each.
void WriteEpilogue(Procedure& p, base::Rng& rng, const Array& c) {
  std::vector<std::string> steps;
  if (rng.Chance(0.4)) steps.push_back("+= " + p.Input("bias", {c.axes.back()}).At());
  if (rng.Chance(0.3)) steps.push_back("*= " + p.Input("gain", {c.axes.front()}).At());
  if (rng.Chance(0.3)) steps.push_back("+= " + p.Input("residual", c.axes).At());
  if (rng.Chance(0.4)) steps.push_back(std::format("= {0} > 0 ? {0} : 0", c.At()));
  const size_t together = rng.Chance(0.5) ? steps.size() : 1;
  for (size_t first = 0; first < steps.size(); first += together) {
    p.w.For(c.axes, [&] {
      for (size_t s = first; s < first + together; ++s) p.w.Line("{} {};", c.At(), steps[s]);
    });
  }
}

// Three sides whose product keeps a call short.
std::array<int, 3> PickSides(base::Rng& rng) {
  const int n = rng.Between(10, 96);
  const int k = rng.Between(10, 96);
  return {rng.Between(12, std::clamp(150'000 / (n * k), 12, 96)), n, k};
}

std::string WriteBlockedProduct(Procedure& p, base::Rng& rng) {
  Writer& w = p.w;
  const int height = rng.Pick(std::array{2, 3, 4, 6});
  const int width = rng.Pick(std::array{4, 8, 16});
  const bool whole_rows = rng.Chance(0.6);
  const bool whole_columns = rng.Chance(0.6);
  const bool staged = rng.Chance(0.6);
  const auto [m, n, depth] = PickSides(rng);
  const Loop i = p.Size("M", "i", m, whole_rows ? height : 1);
  const Loop j = p.Size("N", "j", n, whole_columns ? width : 1);
  const Loop k = p.Size("K", "k", depth);
  const bool transposed = rng.Chance(0.3);
  const Array a = p.Input("A", transposed ? std::vector{k, i} : std::vector{i, k});
  const Array b = p.Input("B", {k, j});
  const Array c = p.Output("C", {i, j});
  WritePrologue(p, rng, c);

  const std::string in = p.WindowType(2, true);
  const std::string out = p.WindowType(2, false);
  w.Helper(
      std::format("void microkernel(void *ctxt, int_fast32_t K, {0} A,\n                        "
                  "{0} B, {1} C)",
                  in, out),
      [&] {
        const std::vector<Loop> tile = {{"i", "0", std::to_string(height)},
                                        {"j", "0", std::to_string(width)}};
        const std::string memory = "C.data[i * C.strides[0] + j * C.strides[1]]";
        const std::string sum = staged ? std::format("C_reg[i * {} + j]", width) : memory;
        w.Lines({"(void)ctxt;", "__builtin_assume(K >= 1);"});
        if (rng.Chance(0.5))
          w.Lines({"__builtin_assume(B.strides[1] == 1);", "__builtin_assume(C.strides[1] == 1);"});
        if (staged) {
          w.Line("{} C_reg[{} * {}];", CType(p.type), height, width);
          w.For(tile, [&] { w.Line("{} = {};", sum, memory); });
        }
        w.For({k, tile[0], tile[1]}, [&] {
          w.Line(
              "{} +=\nA.data[i * A.strides[0] + k * A.strides[1]] *\nB.data[k * B.strides[0] + j * "
              "B.strides[1]];",
              sum);
        });
        if (staged) w.For(tile, [&] { w.Line("{} = {};", memory, sum); });
      });
  const auto dot = [&](const Offsets& at) {
    w.For({k}, [&] { w.Line("{} += {} * {};", c.At(at), a.At(at), b.At(at)); });
  };
  const auto block = [&] {
    w.Line("microkernel(ctxt, K, {},\n{},\n{});",
           transposed ? p.Window("A[i]", {"1", "M"}, true) : p.Window("A[i * K]", {"K", "1"}, true),
           p.Window("B[j]", {"N", "1"}, true), p.Window(c.At(), {"N", "1"}, false));
  };
  const auto column = [&] {
    for (int row = 0; row < height; ++row) dot({{"i", row}});
  };
  Divide(
      w, i, height, whole_rows, [&] { Divide(w, j, width, whole_columns, block, column); },
      [&] { w.For({j}, [&] { dot({}); }); });
  WriteEpilogue(p, rng, c);
  return "A matrix product built on a microkernel";
}

std::string WriteRowUpdates(Procedure& p, base::Rng& rng) {
  enum Form { kProduct, kVector, kRankUpdate, kFilter };
  static constexpr const char* kTitles[] = {"A matrix product", "Vectors times a matrix, twice",
                                            "A rank-two update",
                                            "A circular filter down each column"};
  Writer& w = p.w;
  const Form form = rng.Pick(std::array{kProduct, kProduct, kVector, kRankUpdate, kFilter});
  const Rows rows(rng);
  auto [m, n, depth] = PickSides(rng);
  if (form == kVector || form == kRankUpdate) {
    m = rng.Between(50, 96);
    n = rng.Between(50, 96);
  }
  const Loop i = p.Size("M", "i", m);
  const Loop j = p.Size("N", "j", n, rows.multiple());
  const auto update = [&](const std::vector<Loop>& loops, const Array& dst, const Array& scale,
                          const Array& src) {
    w.For(loops, [&] { WriteRow(p, rows, j, dst, scale.At(), src); });
  };
  Array result;
  const auto output = [&](const std::string& name, const std::vector<Loop>& axes) {
    result = p.Output(name, axes);
    WritePrologue(p, rng, result);
    return result;
  };
  if (form == kVector) {
    const Array a = p.Input("A", {i, j});
    for (const std::string suffix : {"0", "1"}) {
      const Array x = p.Input("x" + suffix, {i});
      update({i}, output("y" + suffix, {j}), x, a);
    }
  } else if (form == kRankUpdate) {
    const Array a = output("A", {i, j});
    for (const std::string suffix : {"0", "1"}) {
      const Array x = p.Input("x" + suffix, {i});
      update({i}, a, x, p.Input("y" + suffix, {j}));
    }
  } else {
    const Loop k = p.Size("K", "k", depth);
    const Array a = p.Input("A", rng.Chance(0.3) ? std::vector{k, i} : std::vector{i, k});
    Array b = p.Input("B", {k, j});
    const Array c = output("C", {i, j});
    if (form == kFilter) b.axes[0].var = "(i + k) % K";
    update(rng.Chance(0.3) ? std::vector{k, i} : std::vector{i, k}, c, a, b);
  }
  WriteEpilogue(p, rng, result);
  return kTitles[form];
}

}  // namespace

datasets::Kernel GenerateExo(base::Rng& rng) {
  Procedure procedure(rng);
  const std::string title =
      rng.Chance(0.3) ? WriteBlockedProduct(procedure, rng) : WriteRowUpdates(procedure, rng);
  return procedure.Finish(rng, title + ", in the style of Exo.");
}

}  // namespace passgym::kernels
